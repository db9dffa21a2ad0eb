import { go, to, toStream } from "../address.js";
import { openCommand } from "../components/form.js";
import { lifetime, period, plural } from "../format.js";

export const permissions = {
  produceperm: "Publish messages",
  consumeperm: "Read messages and commit cursors",
  topicperm: "Create, edit and delete topics",
  copyperm: "Do all three, as replication does",
  adminperm: "Change the stream, its permissions and its replicas",
};

export const timestampTypes = [["createtime", "The producer's"], ["logappendtime", "The broker's"]];

export const compressions = [["lz4"], ["lzf"], ["zlib"], ["off"]];

const defaults = {
  TTL: 604800, AutoCreate: true, DefaultPartitions: 1, DefaultTimestampType: "CreateTime", Compression: "lz4",
  MinCompactionLag: 0, DeleteRetention: 86400000, ProducerIDExpiry: 604800,
};

const aceSyntax = "p is everyone. Combine u:user, g:group and r:role with | & ! and parentheses.";

function settingFields(s) {
  const more = "More settings";
  const number = (name, label, value, hint, rest) => ({ name, label, value, type: "number", min: 0, narrow: true, hint: (v) => hint(Number(v[name])), ...rest });
  return [
    number("defaultpartitions", "Partitions of a new topic", s.DefaultPartitions, () => "1 to 4,096", { min: 1 }),
    number("ttl", "Time to live, in seconds", s.TTL, lifetime),
    { name: "autocreate", label: "The first publish creates a topic", type: "checkbox", value: s.AutoCreate },
    { name: "compression", label: "Compression", options: compressions, value: s.Compression, narrow: true, more },
    { name: "defaulttimestamptype", label: "Timestamps of a new topic", options: timestampTypes, value: s.DefaultTimestampType.toLowerCase(), narrow: true, more },
    number("mincompactionlag", "Compaction lag, in ms", s.MinCompactionLag, period, { more }),
    number("deleteretention", "Tombstones stay, in ms", s.DeleteRetention, period, { more }),
    number("pidexpirysecs", "Idle producer ids stay, in seconds", s.ProducerIDExpiry, lifetime, { more }),
  ];
}

export function createStream() {
  const aces = Object.entries(permissions).map(([name, allows], i) => ({
    name, label: `${name}: ${allows.toLowerCase()}`, placeholder: "Only you", hint: i === 0 && aceSyntax, more: "Permissions",
  }));
  openCommand({
    title: "Create a stream", submit: "Create stream", done: "Stream created", command: "stream create",
    fields: [
      { name: "path", label: "Path", required: true, placeholder: "/apps/orders", hint: "Missing directories are created too." },
      ...settingFields(defaults),
      { name: "ischangelog", label: "Lock partition counts, as for a changelog", type: "checkbox", value: false, more: "More settings" },
      ...aces,
    ],
    after: ({ path }) => go(toStream(path)),
  });
}

export function editStream({ Path, Settings }) {
  openCommand({
    title: `Edit ${Path}`, submit: "Save", done: "Settings saved", command: "stream edit", fixed: { path: Path },
    fields: [...settingFields(Settings), { name: "compact", label: "Compact: keep only the newest message of each key", type: "checkbox", value: Settings.Compact }],
  });
}

export function editPermissions({ Path, Settings }) {
  openCommand({
    title: `Permissions of ${Path}`, submit: "Save", done: "Permissions saved", command: "stream edit", fixed: { path: Path },
    intro: `${aceSyntax} There is no superuser, so keep yourself in adminperm.`,
    fields: Object.entries(permissions).map(([name, hint]) => ({ name, label: name, hint, value: Settings.Permissions[name], placeholder: "Nobody", mayBeEmpty: true })),
  });
}

export function purgeStream({ Path }) {
  openCommand({
    title: `Purge ${Path}`, submit: "Purge", done: "Stream purged", command: "stream purge", fixed: { path: Path },
    intro: "This compacts the topics that ask for it, and returns the space of expired and deleted messages. It removes nothing else.",
  });
}

export function deleteStream({ Path, Topics, Messages }) {
  openCommand({
    title: `Delete ${Path}?`, submit: "Delete stream", done: "Stream deleted", danger: true, command: "stream delete", fixed: { path: Path },
    intro: `Its ${plural(Topics, "topic")} and ${plural(Messages, "message")} go with it, and so do their cursors. This cannot be undone.`,
    fields: [{ name: "confirm", label: "Type the stream's path to confirm", placeholder: Path, notAFlag: true }],
    ready: ({ confirm }) => confirm === Path,
    after: () => go(to("streams")),
  });
}
