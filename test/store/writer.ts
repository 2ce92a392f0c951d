// Run as a process to be killed: writes to an embedded database, and prints each confirmed number.
import fs from 'node:fs';
import { sql } from 'drizzle-orm';
import { pino } from 'pino';
import { openDatabase } from '../../src/store/database/index.ts';

const [dataDir, fault] = process.argv.slice(2);
const database = await openDatabase({ dataDir, log: pino(process.stderr) });
await database.db.execute(sql`create table if not exists numbers (number serial primary key)`);
const insert = database.prepare('insert into numbers default values returning number');

// The table has its first page now, so a fault strikes at the commit.
if (fault) await insert();
if (fault === 'failing-disk') {
  fs.fsyncSync = () => {
    throw new Error('EIO: i/o error, fsync');
  };
}
if (fault === 'full-disk') {
  const write = fs.writeSync;
  fs.writeSync = (descriptor, ...rest) => {
    if (descriptor <= 2) return write(descriptor, ...rest);
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
}
for (;;) console.log(await insert());
