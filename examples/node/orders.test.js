const assert = require('node:assert/strict')
const { execFileSync } = require('node:child_process')
const { after, before, beforeEach, describe, test } = require('node:test')
const { Kafka, Partitioners, logLevel } = require('kafkajs')

// `rivulet run` sets both variables.
const kafka = new Kafka({
  brokers: [process.env.KAFKA_BOOTSTRAP_SERVERS],
  retry: { initialRetryTime: 20, retries: 10 },
  logLevel: logLevel.NOTHING,
})

async function rivulet(path, args = {}) {
  const response = await fetch(`${process.env.RIVULET_URL}/api/${path}`, { method: 'POST', body: JSON.stringify(args) })
  assert.ok(response.ok, await response.clone().text())
  return response.json()
}

async function connect(t, options) {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner, ...options })
  t.after(() => producer.disconnect())
  await producer.connect()
  return producer
}

const send = (producer, value, topic = 'orders') => producer.send({ topic, messages: [{ value }] })

const read = (topic = 'orders') =>
  execFileSync('rivulet', ['consume', topic, '--from-beginning', '--until-end'], { encoding: 'utf8' }).split('\n').slice(0, -1)

beforeEach(() => rivulet('reset'))

test('orders expire after a week', async (t) => {
  execFileSync('maprcli', ['stream', 'create', '-path', '/shop', '-ttl', '604800'])
  const producer = await connect(t)
  await send(producer, 'old', '/shop:orders')

  await rivulet('clock/advance', { by: '6d' })
  await send(producer, 'recent', '/shop:orders')
  await rivulet('clock/advance', { by: '2d' })

  assert.deepEqual(read('/shop:orders'), ['recent'])
})

test('an idempotent producer survives a dropped reply', async (t) => {
  const fault = await rivulet('faults', { request: 'produce', drop_reply: true, times: 1 })

  await send(await connect(t, { idempotent: true }), 'order')

  await rivulet('wait/hits', { fault: fault.id, count: 1 })
  assert.deepEqual(read(), ['order'])
})

test('a plain producer duplicates', async (t) => {
  await rivulet('faults', { request: 'produce', drop_reply: true, times: 1 })

  await send(await connect(t), 'order')

  assert.deepEqual(read(), ['order', 'order'])
})

describe('running clients ride out the reset', () => {
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner, idempotent: true })
  const consumer = kafka.consumer({ groupId: 'billing', heartbeatInterval: 100, maxWaitTimeInMs: 100 })
  const billed = []

  before(async () => {
    await Promise.all([producer.connect(), consumer.connect()])
    await consumer.subscribe({ topic: 'orders', fromBeginning: true })
    await consumer.run({ eachMessage: async ({ message }) => billed.push(String(message.value)) })
  })
  after(() => Promise.all([producer.disconnect(), consumer.disconnect()]))

  for (const order of ['first', 'second']) {
    test(order, async () => {
      await send(producer, order)

      await rivulet('wait/committed', { group: 'billing' })

      assert.deepEqual(read(), [order])
      assert.ok(billed.includes(order))
    })
  }
})
