export let openGzip = (): CompressionStream => new CompressionStream('gzip');

/** For a host that can choose how hard it packs, which a `CompressionStream` cannot. */
export function gzipWith(open: typeof openGzip): void {
  openGzip = open;
}
