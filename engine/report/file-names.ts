/** A file's name without its extensions, reduced to what is safe in any file name. */
export function stemOf(name: string): string {
  return name
    .replace(/(?<=.)\.[^.]*$/, '')
    .replace(/\.dv(map|plan)$/i, '')
    .replace(/[^\w.-]/g, '_');
}

/** What a run's log and failed rows are named after: the source, and the time in UTC. */
export function reportStem(sourceName: string, time: number): string {
  const stamp = new Date(time).toISOString().slice(0, 19).replace('T', '_').replaceAll(':', '-');
  return `${stemOf(sourceName)}_${stamp}`;
}
