import type { Contest, Study } from '../scenario.ts';
import { ALLOWED } from './allowed.ts';
import { APPROVAL } from './approval.ts';
import { busyAgent } from './busy-agent.ts';
import { cli } from './cli.ts';
import { crowd } from './crowd.ts';
import { embedded, embeddedLedger, embeddedStart } from './embedded.ts';
import { hook } from './hook.ts';
import { httpTool } from './http-tool.ts';
import { largeCall } from './large-call.ts';
import { largeCoding } from './large-coding.ts';
import { ledger } from './ledger.ts';
import { limited } from './limited.ts';
import { limits } from './limits.ts';
import { manyTools } from './many-tools.ts';
import { mcp } from './mcp.ts';
import { memories } from './memories.ts';
import { NEIGHBOURS } from './neighbours.ts';
import { personalKeys } from './personal-keys.ts';
import { replay } from './replay.ts';
import { replicas } from './replicas.ts';
import { reply } from './reply.ts';
import { schedules } from './schedules.ts';
import { teams } from './teams.ts';
import { waiting } from './waiting.ts';

export const CONTESTS: Contest[] = [...APPROVAL, ...ALLOWED];

export const STUDIES: Study[] = [
  limited,
  busyAgent,
  ...NEIGHBOURS,
  ledger,
  replay,
  waiting,
  replicas,
  reply,
  teams,
  limits,
  mcp,
  hook,
  httpTool,
  largeCall,
  largeCoding,
  manyTools,
  crowd,
  personalKeys,
  memories,
  schedules,
  cli,
  embeddedStart,
  embedded,
  embeddedLedger,
];
