"""Drives confluent-kafka, which wraps librdkafka."""

from confluent_kafka import Consumer, KafkaException, Producer

from driver import TICK_MS, serve

PROTOCOLS = {
    "eager": {"heartbeat.interval.ms": TICK_MS},
    "cooperative": {"heartbeat.interval.ms": TICK_MS, "partition.assignment.strategy": "cooperative-sticky"},
    "kip848": {"group.protocol": "consumer"},
}


def publish(broker, topic, codec, timeout_ms, messages):
    producer = Producer({"bootstrap.servers": broker, "compression.type": codec, "message.timeout.ms": timeout_ms})
    outcomes = []
    for key, value in messages:
        producer.produce(topic, value, key, on_delivery=lambda error, _: outcomes.append(error))
    producer.flush()
    for error in filter(None, outcomes):
        raise KafkaException(error)


def consume(broker, topic, group, protocol, auto_create, operation):
    consumer = Consumer({
        "bootstrap.servers": broker,
        "group.id": group,
        "auto.offset.reset": "earliest",
        "allow.auto.create.topics": auto_create,
        "auto.commit.interval.ms": TICK_MS,
        **PROTOCOLS[protocol],
    })
    consumer.subscribe([topic])
    while not operation.stopped.is_set():
        message = consumer.poll(0.1)
        if message is None:
            continue
        if message.error():
            operation.emit("notice", message.error())
        else:
            operation.deliver(message.topic(), message.key(), message.value())
    consumer.close()


serve(publish, consume)
