import type { Form, FormField } from '../../wire/questions.ts';
import { type Field, fieldsOf } from '../calls/edit-fields.ts';
import type { Room } from '../layout/pages.ts';
import { listed, present } from '../layout/words.ts';
import { excerpt } from '../view-context.ts';

const LONGEST_LABEL = 60;

/** The fields that Edit would make of the schema, under the titles that it gives. `kept` are those with no room. */
export function fieldsOfForm(form: Form, room: Room) {
  const properties = Object.entries(form.properties);
  // A field with no type takes text, where Edit would take JSON.
  const typed = properties.map(([name, field]) => [name, { type: 'string', ...field }]);
  const defaults = new Map(properties.map(([name, field]) => [name, field.default]));
  const { fields, ...rest } = fieldsOf({ ...form, properties: Object.fromEntries(typed) }, defaults, room);
  return { fields: fields.map((field) => dressed(field, form.properties[field.name] ?? {})), ...rest };
}

function dressed(field: Field, schema: FormField): Field {
  const { input, value, options, kind } = field;
  const { title, items } = schema;
  const among = items?.enum ?? items?.anyOf?.map((option) => option.const);
  const choices = input.choices?.map((choice) => {
    const name = nameOf(options[Number(choice.value)], schema);
    return name ? { ...choice, label: excerpt(name, LONGEST_LABEL) } : choice;
  });
  const hint = present(
    input.hint,
    among &&
      excerpt(`A list in brackets, of any of ${listed(among.map((one) => JSON.stringify(one)))}.`, 300),
  ).join(' ');
  return {
    ...field,
    input: {
      ...input,
      label: (title && excerpt(title, LONGEST_LABEL)) || input.label,
      hint: hint || undefined,
      choices,
      initial: value === undefined && (field.required || kind !== 'choice') ? '' : input.initial,
    },
  };
}

function nameOf(option: unknown, { enum: options, enumNames, oneOf }: FormField): string | undefined {
  if (typeof option === 'boolean') return option ? 'Yes' : 'No';
  const index = options?.indexOf(option as string) ?? -1;
  return oneOf?.find((one) => one.const === option)?.title ?? enumNames?.[index];
}
