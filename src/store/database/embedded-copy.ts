import fs from 'node:fs';
import path from 'node:path';
import { sql } from 'drizzle-orm';
import type { Db } from './database.ts';
import { flushPath } from './embedded-folder.ts';

/**
 * PostgreSQL cannot tell its folder from a copy of it. So the folder has a file that names its own inode and time of
 * creation, which no copy keeps. It is made anew at each start, so that a copy laid over the folder shows too.
 */
export async function markIfCopied(db: Db, cluster: string): Promise<void> {
  const file = path.join(cluster, 'SIGNOFF_IDENTITY');
  if (!fs.existsSync(file) || !identitiesOf(file).includes(fs.readFileSync(file, 'utf8')))
    await db.execute(sql`update lineage set tables = 'copied' where tables is not null`);

  const draft = `${file}.new`;
  fs.rmSync(draft, { force: true });
  fs.writeFileSync(draft, '');
  const [inode, inodeAndCreation] = identitiesOf(draft);
  // Where there is no time of creation, Node gives that of the last change, which even a new owner moves.
  const { birthtimeNs, ctimeNs } = fs.statSync(cluster, { bigint: true });
  fs.writeFileSync(draft, birthtimeNs === ctimeNs ? inode : inodeAndCreation);
  flushPath(draft);
  fs.renameSync(draft, file);
  flushPath(cluster);
}

function identitiesOf(file: string): [string, string] {
  const { ino, birthtimeNs } = fs.statSync(file, { bigint: true });
  return [`${ino}`, `${ino} ${birthtimeNs}`];
}
