export type { CallRecord, CallState, Reply } from '../wire/calls.ts';
export type { MemoryRecord, MemoryRequest, RecallRecord } from '../wire/memory.ts';
export type { LeaseRecord, TaskRecord, TaskRequest } from '../wire/tasks.ts';
export type { Notice } from './attempt.ts';
export {
  type Answered,
  type GuardOptions,
  isNotice,
  NoEffectError,
  type Question,
  type RunOptions,
  type ToolCall,
} from './calls.ts';
export { SignoffError, type Transport, type TransportAnswer, type TransportRequest } from './link.ts';
export { Signoff, type SignoffOptions } from './signoff.ts';
export { type Task, TaskStopped, type Worker } from './task.ts';
