import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;

/**
 * Adds up orders ("customer,amount") by the customer's region, in all and by the minute.
 *
 * <p>Arguments: the broker, a prefix for topic names, the state directory, and the number of orders
 * after which to hang in the middle of a transaction (0 for never).
 */
public final class Sales {
    public static void main(String[] args) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
            "application.id", "sales",
            "bootstrap.servers", args[0],
            "state.dir", args[2],
            "processing.guarantee", "exactly_once_v2",
            "default.key.serde", Serdes.StringSerde.class,
            "default.value.serde", Serdes.StringSerde.class,
            // With no cache every order yields one update, so a repeated order shows.
            "statestore.cache.max.bytes", 0,
            // The killed instance holds its partitions for this long.
            "session.timeout.ms", 10000));
        KafkaStreams streams = new KafkaStreams(topology(args[1], Long.parseLong(args[3])), settings);
        streams.setGlobalStateRestoreListener(new RestoreReporter());
        streams.start();
    }

    private static Topology topology(String prefix, long hangAfter) {
        StreamsBuilder builder = new StreamsBuilder();
        KTable<String, String> regions = builder.table(prefix + "customers", Materialized.as("regions"));
        KGroupedStream<String, String> amounts = builder.<String, String>stream(prefix + "orders")
            .map((id, order) -> KeyValue.pair(order.split(",")[0], order.split(",")[1]))
            .join(regions, (amount, region) -> KeyValue.pair(region, amount))
            .map((customer, sale) -> sale)
            .groupByKey();

        amounts.windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofDays(1)))
            .reduce(Sales::add, Materialized.as("by-minute"))
            .toStream((window, sum) -> window.key() + "@" + window.window().start())
            .to(prefix + "by-minute");

        KStream<String, String> totals = amounts.reduce(Sales::add, Materialized.as("totals")).toStream();
        totals.to(prefix + "totals");
        AtomicLong orders = new AtomicLong();
        totals.foreach((region, total) -> {
            if (orders.incrementAndGet() == hangAfter) {
                System.out.println("hanging");
                new Semaphore(0).acquireUninterruptibly();
            }
        });
        return builder.build();
    }

    private static String add(String a, String b) {
        return Long.toString(Long.parseLong(a) + Long.parseLong(b));
    }

    private static final class RestoreReporter implements StateRestoreListener {
        @Override
        public void onRestoreStart(TopicPartition changelog, String store, long from, long to) {}

        @Override
        public void onBatchRestored(TopicPartition changelog, String store, long offset, long count) {
            if (count > 0) {
                System.out.println("restored " + store);
            }
        }

        @Override
        public void onRestoreEnd(TopicPartition changelog, String store, long count) {}
    }
}
