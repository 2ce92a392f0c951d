// Loaded into a command, so that it leaves a note of what it used in its working folder.
import fs from 'node:fs';

process.on('exit', () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const used = { cpuMs: (userCPUTime + systemCPUTime) / 1000, peakMb: (maxRSS * 1024) / 1e6 };
  fs.writeFileSync('used.json', JSON.stringify(used));
});
