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
  const { title } = schema;
  const among = optionsOfList(schema).map(({ name }) => name);
  const choices = input.choices?.map((choice) => {
    const name = nameOf(options[Number(choice.value)], schema);
    return name ? { ...choice, label: excerpt(name, LONGEST_LABEL) } : choice;
  });
  const any = among.length > 0 && `Any of ${listed(among)}, with commas between them.`;
  const hint =
    schema.type === 'array'
      ? excerpt(present(schema.description, any || 'Put commas between them.').join(' '), 300)
      : input.hint;
  return {
    ...field,
    input: {
      ...input,
      label: (title && excerpt(title, LONGEST_LABEL)) || input.label,
      hint,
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

const optionsOfList = ({ items }: FormField) =>
  items?.enum?.map((value) => ({ value, name: String(value) })) ??
  items?.anyOf?.map(({ const: value, title }) => ({ value, name: title ?? String(value) })) ??
  [];

/** A list is typed with commas, in any letter case. One in brackets is JSON already. */
export function withListsAsJson(form: Form, fields: Field[], inputs: Record<string, string>) {
  const lists = fields.flatMap(({ name, input: { id } }) => {
    const [schema, typed = ''] = [form.properties[name], inputs[id]];
    if (schema?.type !== 'array' || typed === '' || typed.startsWith('[')) return [];
    const options = optionsOfList(schema);
    const meant = (word: string) =>
      options.find((option) => option.name.toLowerCase() === word.toLowerCase())?.value ?? word;
    const words = present(...typed.split(/[,\n]/).map((word) => word.trim()));
    return [[id, JSON.stringify(words.map(meant))] as const];
  });
  return { ...inputs, ...Object.fromEntries(lists) };
}
