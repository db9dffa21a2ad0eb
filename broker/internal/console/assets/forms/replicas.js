import { openCommand } from "../components/form.js";
import { compressions } from "./streams.js";

const check = (name, label, value = false, more) => ({ name, label, type: "checkbox", value, more });

function linkFields(link = {}) {
  const more = "Settings that are only remembered";
  return [
    check("synchronous", "Answer producers only once the replica has their messages", link.Synchronous),
    check("throttle", "Throttle", link.Throttle, more),
    check("networkencryption", "Encrypt on the network", link.NetworkEncryption, more),
    {
      name: "networkcompression", label: "Compression on the network", value: link.NetworkCompression, more,
      options: link.NetworkCompression ? compressions : [["", "As the stream says"], ...compressions],
    },
  ];
}

const pathField = (name, label, hint) => ({ name, label, hint, required: true, placeholder: "/mapr/other.cluster.com/apps/orders" });

export function setUpReplica(path) {
  openCommand({
    title: `Replicate ${path}`, submit: "Create replica", done: "Replica created", command: "stream replica autosetup", fixed: { path },
    fields: [
      pathField("replica", "Path of the replica", "It is created, gets what this stream holds, and is kept current."),
      check("multimaster", "Also replicate in the other direction"),
      check("useexistingreplica", "Accept a stream that is already there"),
      ...linkFields(),
    ],
  });
}

export function addReplica(path) {
  openCommand({
    title: `Register a replica of ${path}`, submit: "Register", done: "Replica registered", command: "stream replica add", fixed: { path },
    fields: [
      pathField("replica", "Path of an existing stream", "It gets only new messages, once it has this stream as an upstream."),
      check("paused", "Start paused"),
      ...linkFields(),
    ],
  });
}

export function editReplica(path, replica, link) {
  openCommand({
    title: `Edit the replica ${replica}`, submit: "Save", done: "Replica saved", command: "stream replica edit", fixed: { path, replica },
    fields: [{ name: "newreplica", label: "Path", value: replica }, ...linkFields(link)],
  });
}

export function pauseReplica(path, replica) {
  openCommand({
    title: `Pause ${replica}`, submit: "Pause", done: "Replica paused", command: "stream replica pause", fixed: { path, replica },
    intro: "Messages are held back until you resume it.",
  });
}

export function resumeReplica(path, replica) {
  openCommand({
    title: `Resume ${replica}`, submit: "Resume", done: "Replica resumed", command: "stream replica resume", fixed: { path, replica },
    intro: "It catches up with what was held back.",
  });
}

export function removeReplica(path, replica) {
  openCommand({
    title: `Stop replicating to ${replica}?`, submit: "Remove replica", done: "Replica removed", danger: true, command: "stream replica remove", fixed: { path, replica },
    intro: "Its stream stays, with what it has received.",
  });
}

export function addUpstream(path) {
  openCommand({
    title: `Let a stream replicate into ${path}`, submit: "Add upstream", done: "Upstream added", command: "stream upstream add", fixed: { path },
    fields: [pathField("upstream", "Path of the source")],
  });
}

export function removeUpstream(path, upstream) {
  openCommand({
    title: `Stop accepting ${upstream}?`, submit: "Remove upstream", done: "Upstream removed", danger: true, command: "stream upstream remove", fixed: { path, upstream },
    intro: "What it has sent stays.",
  });
}
