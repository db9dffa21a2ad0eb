import { fullName, go, toStream, toTopic } from "../address.js";
import { openCommand } from "../components/form.js";
import { plural } from "../format.js";
import { timestampTypes } from "./streams.js";

/** Asks for the stream too, unless it is given. */
export function createTopic(stream) {
  openCommand({
    title: stream ? `Create a topic in ${stream.Path}` : "Create a topic", submit: "Create topic", done: "Topic created",
    command: "stream topic create", fixed: { path: stream?.Path ?? "/default" },
    fields: [
      { name: "topic", label: "Name", required: true, placeholder: "orders", hint: "Letters, digits, dots, dashes and underscores." },
      !stream && { name: "path", label: "Stream", placeholder: "/default", hint: "Plain names reach the topics in /default." },
      { name: "partitions", label: "Partitions", type: "number", min: 1, placeholder: stream?.Settings.DefaultPartitions ?? "As the stream says", narrow: true },
      { name: "timestamptype", label: "Timestamps", options: [["", "As the stream says"], ...timestampTypes], narrow: true },
    ].filter(Boolean),
    after: ({ topic, path }) => go(toTopic(`${stream?.Path ?? (path || "/default")}:${topic}`)),
  });
}

export function editTopic(t) {
  openCommand({
    title: `Edit ${fullName(t)}`, submit: "Save", done: "Topic saved", command: "stream topic edit", fixed: { path: t.Stream, topic: t.Name },
    fields: [
      { name: "partitions", label: "Partitions", type: "number", min: t.Partitions, value: t.Partitions, hint: "They only grow, and keys then move.", narrow: true },
      { name: "timestamptype", label: "Timestamps", options: timestampTypes, value: t.TimestampType.toLowerCase(), narrow: true },
    ],
  });
}

export function deleteTopic(t) {
  openCommand({
    title: `Delete ${fullName(t)}?`, submit: "Delete topic", done: "Topic deleted", danger: true,
    command: "stream topic delete", fixed: { path: t.Stream, topic: t.Name },
    intro: `Its ${plural(t.Messages, "message")} and its cursors go with it. This cannot be undone.`,
    after: () => go(toStream(t.Stream)),
  });
}
