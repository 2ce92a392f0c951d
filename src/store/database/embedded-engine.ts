import fs from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import type { Logger } from 'pino';
import { fullDisk } from './embedded-disk.ts';

// By default V8 also optimises the WebAssembly that only a start runs, for a third of the start's work and 40 MB.
setFlagsFromString('--wasm-tiering-budget=20000000');

/** The part of Emscripten's runtime that `DurableFs` reaches into. A test counts the syncs. */
interface Runtime {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd: number }) => number } };
}

/** PGlite's own file system accepts `fsync` and does nothing. */
class DurableFs extends NodeFS {
  readonly #folder: string;
  readonly #log: Logger;

  constructor(folder: string, log: Logger) {
    super(folder);
    this.#folder = folder;
    this.#log = log;
  }

  override async init(...parameters: Parameters<NodeFS['init']>) {
    const { emscriptenOpts } = await super.init(...parameters);
    emscriptenOpts.preRun?.push((runtime) => {
      (runtime as unknown as Runtime).NODEFS.stream_ops.fsync = ({ nfd }) => this.#sync(nfd);
    });
    emscriptenOpts.onAbort = () => this.#panic('PostgreSQL aborted');
    return { emscriptenOpts };
  }

  #sync(descriptor: number): number {
    try {
      flush(descriptor);
    } catch (error) {
      this.#panic((error as Error).message);
    }
    return 0;
  }

  /** PGlite swallows what is thrown here and carries on, so it could confirm a commit that is lost. */
  #panic(cause: string): never {
    const reason = fullDisk(this.#folder) ?? cause;
    this.#log.fatal({ reason }, 'the embedded database cannot go on; it recovers at the next start');
    process.exit(1);
  }
}

export function flush(descriptor: number): void {
  // Windows cannot sync a folder, and has no need to.
  if (process.platform === 'win32' && fs.fstatSync(descriptor).isDirectory()) return;
  fs.fsyncSync(descriptor);
}

/** The operating system caches the files too, and the default of 128 MB is resident from the start. */
const SMALL_CACHE = ['-c', 'shared_buffers=16MB'];

const START_PARAMETERS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
  // The default, fdatasync, never reaches the file system.
  ...['-c', 'wal_sync_method=fsync'],
  ...['-c', 'max_wal_size=128MB'],
  ...['-c', 'TimeZone=UTC'],
  ...SMALL_CACHE,
];

/** Starts PGlite with commits that reach the disk. The caller holds the folder's lock. */
export const startEngine = (folder: string, log: Logger): Promise<PGlite> =>
  PGlite.create({
    fs: new DurableFs(folder, log),
    startParams: START_PARAMETERS,
    initDbStartParams: SMALL_CACHE,
  }).catch((cause) => {
    // What it throws is not always an Error.
    const reason = cause.message ?? `error ${cause.errno} of its file system`;
    throw new Error(`The embedded database in ${folder} (SIGNOFF_DATA_DIR) could not start: ${reason}`, {
      cause,
    });
  });
