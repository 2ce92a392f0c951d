import type { Block, Button, View } from '../view.ts';
import { present, text } from './words.ts';

interface FindingForm {
  title: string;
  question: string;
  answers: { yes: string; no: string };
  submit: Button;
  /** What the person sent, if the form is coming back to them unfinished. */
  inputs: Record<string, string>;
}

/** Asks a person what they found, and how they know. It sends `finding` and `evidence`. */
export function findingForm({ title, question, answers, submit, inputs }: FindingForm): View {
  const choices = Object.entries(answers).map(([value, label]) => ({ label, value }));
  return {
    title,
    submit,
    blocks: present<Block>(
      text(question),
      Object.keys(inputs).length > 0 && text({ bold: 'Choose an answer, and say how you know.' }),
      {
        type: 'input',
        id: 'finding',
        label: 'What did you find?',
        choices,
        required: true,
        initial: inputs.finding || undefined,
      },
      {
        type: 'input',
        id: 'evidence',
        label: 'How do you know?',
        hint: 'Such as a receipt number',
        multiline: true,
        required: true,
        initial: inputs.evidence,
      },
    ),
  };
}
