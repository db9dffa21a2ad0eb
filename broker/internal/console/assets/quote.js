/** Joins words into a line that a POSIX shell splits back into exactly those words. */
export function commandLine(...words) {
  return words
    .flat(Infinity)
    .filter((word) => word !== false && word != null)
    .map(String)
    .map((word) => (/^[\w./:,@+-][\w./:,@+=-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(" ");
}

/** Gives the maprcli line for a command and its flags. */
export function maprcliLine(command, flags) {
  // A value that begins with a dash would be taken for the next flag.
  const words = Object.entries(flags).map(([name, value]) => (String(value).startsWith("-") ? `-${name}=${value}` : [`-${name}`, value]));
  return commandLine("maprcli", command.split(" "), words);
}
