import os
import subprocess
import threading

import pytest
from confluent_kafka import Consumer, KafkaException, Producer

KAFKA = {"bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"]}


def send(producer, value, topic="orders"):
    errors = []
    producer.produce(topic, value, on_delivery=lambda error, _: errors.append(error))
    producer.flush(60)
    assert errors == [None]


def read(topic="orders"):
    return subprocess.check_output(["rivulet", "consume", topic, "--from-beginning", "--until-end"], text=True).splitlines()


def test_orders_expire_after_a_week(rivulet):
    subprocess.run("maprcli stream create -path /shop -ttl 604800".split(), check=True)
    producer = Producer(KAFKA)
    send(producer, "old", "/shop:orders")

    rivulet("clock/advance", by="6d")
    send(producer, "recent", "/shop:orders")
    rivulet("clock/advance", by="2d")

    assert read("/shop:orders") == ["recent"]


@pytest.mark.parametrize("idempotent, stored", [(True, ["order"]), (False, ["order", "order"])])
def test_a_dropped_reply(rivulet, idempotent, stored):
    fault = rivulet("faults", request="produce", drop_reply=True, times=1)

    send(Producer({**KAFKA, "enable.idempotence": idempotent}), "order")

    rivulet("wait/hits", fault=fault["id"], count=1)
    assert read() == stored


@pytest.fixture(scope="module")
def shared_producer():
    return Producer({**KAFKA, "enable.idempotence": True})


@pytest.fixture(scope="module")
def billed():
    """Stand in for an application that keeps running from test to test."""
    consumer = Consumer({
        **KAFKA, "group.id": "billing", "auto.offset.reset": "earliest", "allow.auto.create.topics": True,
        "heartbeat.interval.ms": 100, "auto.commit.interval.ms": 50,
    })
    consumer.subscribe(["orders"])
    orders, stop = [], threading.Event()

    def bill():
        while not stop.is_set():
            if (message := consumer.poll(0.05)) is not None and not message.error():
                orders.append(message.value().decode())

    application = threading.Thread(target=bill)
    application.start()
    yield orders
    stop.set()
    application.join()
    consumer.close()


@pytest.mark.parametrize("order", ["first", "second"])
def test_running_clients_ride_out_the_reset(rivulet, shared_producer, billed, order):
    send(shared_producer, order)

    rivulet("wait/committed", group="billing")

    assert read() == [order]
    assert order in billed


def test_a_transaction_that_a_reset_interrupts_is_aborted(rivulet):
    producer = Producer({**KAFKA, "transactional.id": "checkout"})
    producer.init_transactions()
    producer.begin_transaction()
    send(producer, "interrupted")

    rivulet("reset")
    with pytest.raises(KafkaException) as failure:
        producer.commit_transaction()
    assert failure.value.args[0].txn_requires_abort()
    producer.abort_transaction()

    producer.begin_transaction()
    send(producer, "again")
    producer.commit_transaction()
    assert read() == ["again"]
