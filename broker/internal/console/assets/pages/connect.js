import { here } from "../address.js";
import { tabs } from "../components/tabs.js";
import { card, facts, heading, muted, snippet } from "../components/widgets.js";
import { h } from "../dom.js";
import { commandLine } from "../quote.js";
import { bootstrap, reachable, session } from "../session.js";

/** Gives the Kafka settings that connect a client, by librdkafka's names. */
function kafkaSettings() {
  const { kafka, login, ca_file } = session.status;
  const protocol = `${login ? "SASL_" : ""}${kafka ? "PLAINTEXT" : "SSL"}`;
  return Object.entries({
    "bootstrap.servers": bootstrap(),
    "security.protocol": protocol !== "PLAINTEXT" && protocol,
    "ssl.ca.location": !kafka && ca_file,
    ...(login && { "sasl.mechanism": "PLAIN", "sasl.username": session.pulse.User, "sasl.password": "PASSWORD" }),
  }).filter(([, value]) => value);
}

function javaSettings() {
  const { "sasl.username": user, "sasl.password": password, "ssl.ca.location": authority, ...rest } = Object.fromEntries(kafkaSettings());
  return Object.entries({
    ...rest,
    ...(user && { "sasl.jaas.config": `org.apache.kafka.common.security.plain.PlainLoginModule required username=${JSON.stringify(user)} password="${password}";` }),
    ...(authority && { "ssl.truststore.type": "PEM", "ssl.truststore.location": authority }),
  });
}

function examples() {
  const { login, kafka, ca_file } = session.status;
  const authority = location.protocol === "https:" && ca_file;
  const user = session.pulse.User;
  const text = JSON.stringify;
  const shell = [
    commandLine("export", `RIVULET_URL=${location.origin}`, authority && `RIVULET_CA_FILE=${authority}`, login && [`RIVULET_USER=${user}`, "RIVULET_PASSWORD=PASSWORD"]),
    "maprcli stream create -path /apps/shop -defaultpartitions 3",
    "echo hello | rivulet produce /apps/shop:orders",
    "rivulet consume /apps/shop:orders --from-beginning --until-end",
  ];
  const go = [
    `producer, err := client.NewProducer(client.Config{Brokers: []string{${text(kafka && bootstrap())}}${login ? `, User: ${text(user)}, Password: "PASSWORD"` : ""}})`,
    "if err != nil {\n\treturn err\n}",
    "defer producer.Close()",
    '_, err = producer.Send(ctx, client.Message{Topic: "orders", Value: []byte("hello")})',
  ];
  const java = [
    "var settings = new Properties();",
    ...javaSettings().map(([name, value]) => `settings.put(${text(name)}, ${text(value)});`),
    "try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {",
    '    producer.send(new ProducerRecord<>("orders", "hello")).get();\n}',
  ];
  const python = [
    "from confluent_kafka import Producer\n",
    `producer = Producer(${text(Object.fromEntries(kafkaSettings()), null, 4)})`,
    'producer.produce("orders", "hello")',
    "producer.flush()",
  ];
  const [[, servers] = [], ...settings] = kafkaSettings();
  const kcat = (mode) => commandLine("kcat", "-b", servers, settings.map((entry) => ["-X", entry.join("=")]), "-t", "orders", mode);
  const curl = (path) => commandLine("curl", authority && ["--cacert", authority], login && ["-u", user], `${location.origin}/rest/stream/${path}`);
  return [
    ["Shell", shell],
    kafka && ["Go", go],
    servers && ["Java", java],
    servers && ["Python", python],
    servers && ["kcat", [`echo hello | ${kcat("-P")}`, kcat(["-C", "-e"])]],
    ["REST", [curl("create?path=/apps/shop"), curl("topic/create?path=/apps/shop&topic=orders")]],
  ].filter(Boolean);
}

export function howToConnect() {
  const { kafka, kafka_tls, http, https, rest_proxy, ca_file } = session.status;
  const addresses = [["Kafka", kafka], ["Kafka over TLS", kafka_tls], ["Console and REST", http], ["The same over HTTPS", https], ["Kafka REST proxy", rest_proxy], ["Certificate authority", ca_file]];
  const panels = examples().map(([title, lines]) => ({ key: title.toLowerCase(), title, draw: () => snippet(lines.join("\n")) }));
  return [
    card("Send a first message", null, h("div.inset", tabs(panels, { chosen: here().parameters.tab, parameter: "tab" }))),
    h(
      "div.columns",
      card("Addresses", null, facts(addresses.filter(([, address]) => address).map(([label, address]) => [label, snippet(reachable(address))]))),
      card("Topic names", null, facts([
        [h("code", "/apps/shop:orders"), ["A full name. ", muted("The topic orders, in the stream /apps/shop.")]],
        [h("code", "orders"), ["A plain name. ", muted("It is in /default, unless a topic map says otherwise. Some clients take no other kind.")]],
      ])),
    ),
  ];
}

export const connectPage = () => [heading({ title: "Connect", about: "Any Kafka client works. The first publish creates its topic." }), howToConnect()];
