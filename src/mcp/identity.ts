import { VERSION } from '../wire/version.ts';

export const IDENTITY = { name: 'signoff', title: 'Signoff', version: VERSION };

export const INTRODUCTION = {
  capabilities: { tools: { listChanged: true } },
  instructions:
    'A person may have to approve a call of these tools. If the answer is "Waiting for approval", call ' +
    'the tool again with exactly the same arguments, now or after other work: it runs only while you wait.',
};
