import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.*;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.Stores;

/**
 * Starts one Kafka Streams application for each topology, so that each creates its internal
 * topics. Arguments: the broker's address, and a directory that receives ID.txt, the description.
 * The sources are named after their partition counts.
 */
public class Topologies {
    static final Duration HOUR = Duration.ofHours(1);
    static final Duration MINUTE = Duration.ofMinutes(1);

    static KStream<String, String> read(StreamsBuilder b, String topic) {
        return b.stream(topic);
    }

    static KStream<String, String> rekeyed(StreamsBuilder b, String topic) {
        return read(b, topic).selectKey((k, v) -> v);
    }

    static KTable<String, String> table(StreamsBuilder b, String topic) {
        return b.table(topic);
    }

    static String both(String left, String right) {
        return left + right;
    }

    static Map<String, Consumer<StreamsBuilder>> topologies() {
        Map<String, Consumer<StreamsBuilder>> all = new LinkedHashMap<>();
        all.put("count", b -> {
            rekeyed(b, "three").groupByKey().count().toStream().to("out");
            read(b, "two").groupBy((k, v) -> v, Grouped.as("by-depot")).count(Materialized.as("depot-totals"));
            read(b, "one").groupByKey().reduce(Topologies::both, Materialized.<String, String>as(Stores.inMemoryKeyValueStore("scratch")).withLoggingDisabled());
        });
        all.put("windows", b -> {
            rekeyed(b, "three").groupByKey().windowedBy(TimeWindows.ofSizeAndGrace(HOUR, MINUTE)).count(Materialized.as("hourly"))
                    .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()));
            read(b, "two").groupByKey().windowedBy(SessionWindows.ofInactivityGapAndGrace(HOUR, HOUR)).count(Materialized.as("visits"));
            read(b, "one").groupByKey().windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(MINUTE)).count(Materialized.as("sliding"));
        });
        all.put("inner-join", b -> rekeyed(b, "three")
                .join(read(b, "two"), Topologies::both, JoinWindows.ofTimeDifferenceWithNoGrace(MINUTE)).to("out"));
        all.put("outer-join", b -> rekeyed(b, "three")
                .outerJoin(rekeyed(b, "two"), Topologies::both, JoinWindows.ofTimeDifferenceAndGrace(MINUTE, MINUTE),
                        StreamJoined.<String, String, String>as("pairs").withName("match"))
                .to("out"));
        all.put("table-join", b -> rekeyed(b, "three").leftJoin(table(b, "two"), Topologies::both).to("out"));
        all.put("tables", b -> table(b, "two").join(rekeyed(b, "three").toTable(), Topologies::both, Materialized.as("joined"))
                .groupBy((k, v) -> org.apache.kafka.streams.KeyValue.pair(v, v)).count());
        all.put("foreign-key", b -> table(b, "two").join(table(b, "three"), (String v) -> v, Topologies::both, Materialized.as("enriched"))
                .toStream().selectKey((k, v) -> v).groupByKey().count());
        all.put("named-foreign-key", b -> table(b, "three")
                .leftJoin(table(b, "one"), (String v) -> v, Topologies::both, TableJoined.as("owner")).toStream().to("out"));
        all.put("global", b -> rekeyed(b, "two").join(b.<String, String>globalTable("three", Materialized.as("directory")), (k, v) -> k, Topologies::both)
                .groupByKey().count());
        all.put("cogroup", b -> rekeyed(b, "also-two").groupByKey().cogroup((String k, String v, String sum) -> sum + v)
                .cogroup(read(b, "two").groupByKey(), (k, v, sum) -> sum + v).aggregate(() -> ""));
        all.put("chain", b -> read(b, "one").merge(b.stream(Pattern.compile("[t]w.*"))).repartition()
                .repartition(Repartitioned.<String, String>numberOfPartitions(4).withName("wide"))
                .groupBy((k, v) -> v).count().toStream().to((k, v, context) -> "out"));
        all.put("versioned", b -> read(b, "two").join(
                b.<String, String>table("also-two", Materialized.as(Stores.persistentVersionedKeyValueStore("prices", HOUR))),
                Topologies::both, Joined.<String, String, String>as("priced").withGracePeriod(MINUTE)).to("out"));
        all.put("optimized", b -> {
            b.table("two", Consumed.as("people"), Materialized.as("people-store"));
            b.table("one", Materialized.as("places"));
            rekeyed(b, "three").groupByKey().count(Materialized.as("counts"));
        });
        return all;
    }

    public static void main(String[] args) throws Exception {
        Map<String, Consumer<StreamsBuilder>> topologies = topologies();
        CountDownLatch running = new CountDownLatch(topologies.size());
        for (var entry : topologies.entrySet()) {
            Properties config = new Properties();
            config.put("bootstrap.servers", args[0]);
            config.put("application.id", entry.getKey());
            config.put("state.dir", Path.of(args[1], "state").toString());
            config.put("default.key.serde", Serdes.StringSerde.class);
            config.put("default.value.serde", Serdes.StringSerde.class);
            config.put("dsl.store.suppliers.class", BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers.class);
            config.put("enable.metrics.push", false);
            config.put("topology.optimization", entry.getKey().equals("optimized") ? "reuse.ktable.source.topics" : "none");

            StreamsBuilder builder = new StreamsBuilder();
            entry.getValue().accept(builder);
            Topology topology = builder.build(config);
            Files.writeString(Path.of(args[1], entry.getKey() + ".txt"), topology.describe().toString());

            KafkaStreams streams = new KafkaStreams(topology, config);
            boolean[] counted = {false};
            streams.setStateListener((now, before) -> {
                if (now == KafkaStreams.State.RUNNING && !counted[0]) {
                    counted[0] = true;
                    running.countDown();
                } else if (now == KafkaStreams.State.PENDING_ERROR) {
                    System.err.println(entry.getKey() + " failed");
                    Runtime.getRuntime().halt(1);
                }
            });
            streams.start();
        }
        running.await();
        Runtime.getRuntime().halt(0);
    }
}
