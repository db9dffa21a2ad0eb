import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class OrdersTest {
    @BeforeEach
    void startEmpty() throws Exception {
        Rivulet.control("reset", "{}");
    }

    @Test
    void ordersExpireAfterAWeek() throws Exception {
        Rivulet.run("maprcli stream create -path /shop -ttl 604800");
        try (var producer = producer("acks", "all")) {
            send(producer, "/shop:orders", "old");
            Rivulet.control("clock/advance", "{'by': '6d'}");
            send(producer, "/shop:orders", "recent");
            Rivulet.control("clock/advance", "{'by': '2d'}");
        }
        assertEquals(List.of("recent"), Rivulet.read("/shop:orders"));
    }

    @Test
    void onlyAnIdempotentProducerSurvivesADroppedReply() throws Exception {
        for (var idempotent : List.of("true", "false")) {
            Rivulet.control("faults", "{'request': 'produce', 'drop_reply': true, 'times': 1}");
            try (var producer = producer("enable.idempotence", idempotent)) {
                send(producer, "orders", "idempotent " + idempotent);
            }
        }
        assertEquals(List.of("idempotent true", "idempotent false", "idempotent false"), Rivulet.read("orders"));
    }

    @Test
    void runningClientsRideOutAReset() throws Exception {
        Map<String, Object> billing = Map.of("bootstrap.servers", Rivulet.BOOTSTRAP_SERVERS,
                "group.id", "billing", "auto.offset.reset", "earliest", "heartbeat.interval.ms", 100);
        try (var producer = producer("enable.idempotence", "true");
                var consumer = new KafkaConsumer<>(billing, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of("orders"));
            for (var order : List.of("first", "second")) {
                Rivulet.control("reset", "{}");
                send(producer, "orders", order);
                var billed = new ArrayList<String>();
                while (!billed.contains(order)) {
                    consumer.poll(Duration.ofSeconds(1)).forEach(record -> billed.add(record.value()));
                }
                assertEquals(List.of(order), Rivulet.read("orders"));
            }
        }
    }

    @Test
    void aTransactionThatAResetInterruptsIsAborted() throws Exception {
        try (var producer = producer("transactional.id", "checkout")) {
            producer.initTransactions();
            producer.beginTransaction();
            send(producer, "orders", "interrupted");

            Rivulet.control("reset", "{}");
            assertThrows(KafkaException.class, producer::commitTransaction);
            producer.abortTransaction();

            producer.beginTransaction();
            send(producer, "orders", "again");
            producer.commitTransaction();
        }
        assertEquals(List.of("again"), Rivulet.read("orders"));
    }

    private static KafkaProducer<String, String> producer(String setting, String value) {
        return new KafkaProducer<>(Map.of("bootstrap.servers", Rivulet.BOOTSTRAP_SERVERS, setting, value),
                new StringSerializer(), new StringSerializer());
    }

    private static void send(KafkaProducer<String, String> producer, String topic, String order) throws Exception {
        producer.send(new ProducerRecord<>(topic, order)).get();
    }
}
