import static org.junit.jupiter.api.Assertions.assertEquals;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The broker that "rivulet run" has started. */
final class Rivulet {
    static final String BOOTSTRAP_SERVERS = System.getenv("KAFKA_BOOTSTRAP_SERVERS");
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    /** Works a test control. Its JSON may have single quotes, which are easier to write here. */
    static void control(String path, String json) throws Exception {
        var request = HttpRequest.newBuilder(URI.create(System.getenv("RIVULET_URL") + "/api/" + path))
                .POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')));
        var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertEquals(200, response.statusCode(), response.body());
    }

    /** Runs rivulet or maprcli, and returns the lines that it prints. */
    static List<String> run(String line) throws Exception {
        var process = new ProcessBuilder(line.split(" ")).redirectErrorStream(true).start();
        var output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertEquals(0, process.waitFor(), output);
        return output.lines().toList();
    }

    static List<String> read(String topic) throws Exception {
        return run("rivulet consume " + topic + " --from-beginning --until-end");
    }
}
