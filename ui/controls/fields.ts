// Labelled native controls. They live in the caller's own tree, so that labels and forms just work.
import { html, nothing } from 'lit';
import { live } from 'lit/directives/live.js';
import type { Content } from './element.ts';

interface Field<Value> {
  readonly label: string;
  readonly value: Value | undefined;
  readonly hint?: string;
  readonly onChange: (value: Value | undefined) => void;
  /** Why it cannot be used. It is shown in place of the hint. */
  readonly disabled?: string;
}

/** Values with their labels. The value `''` stands for `undefined`. */
export type Choices<Value extends string = string> = readonly (readonly [Value | '', string])[];

function hintOf({ hint, disabled }: Pick<Field<never>, 'hint' | 'disabled'>): Content {
  const text = disabled ?? hint;
  return text ? html`<span class="muted small">${text}</span>` : nothing;
}

function labelled(
  field: Pick<Field<never>, 'label' | 'hint' | 'disabled'>,
  control: Content,
): Content {
  return html`<div class="field">
    <label class="field"><span>${field.label}</span>${control}</label>${hintOf(field)}
  </div>`;
}

function valueOf(event: Event): string {
  return (event.target as HTMLInputElement).value;
}

/** A value that is not among the choices, as from a mapping written by hand, is added to them. */
export function selectField<Value extends string>(
  field: Field<Value> & { readonly choices: Choices<Value> },
): Content {
  const { value = '', choices, onChange } = field;
  const all = choices.some(([choice]) => choice === value) ? choices : [...choices, [value, value]];
  const options = all.map(
    ([choice, text]) =>
      html`<option value=${choice} .selected=${live(choice === value)}>${text}</option>`,
  );
  const changed = (event: Event): void =>
    onChange((valueOf(event) || undefined) as Value | undefined);
  return labelled(
    field,
    html`<select ?disabled=${!!field.disabled} @change=${changed}>
      ${options}
    </select>`,
  );
}

export function textField(field: Field<string> & { readonly placeholder?: string }): Content {
  return labelled(
    field,
    html`<input
      .value=${field.value ?? ''}
      placeholder=${field.placeholder ?? nothing}
      autocomplete="off"
      spellcheck="false"
      ?disabled=${!!field.disabled}
      @change=${(event: Event) => field.onChange(valueOf(event) || undefined)}
    />`,
  );
}

export function numberField(
  field: Field<number> & {
    readonly placeholder: string;
    readonly max?: number;
    readonly signed?: boolean;
  },
): Content {
  const changed = (event: Event): void =>
    field.onChange(valueOf(event) === '' ? undefined : Number(valueOf(event)));
  return labelled(
    field,
    html`<input
      type="number"
      min=${field.signed ? nothing : 1}
      max=${field.max ?? nothing}
      .value=${String(field.value ?? '')}
      placeholder=${field.placeholder}
      @change=${changed}
    />`,
  );
}

/** A count, or a share such as `5%`. */
export function limitField(
  field: Field<number | string> & { readonly placeholder: string },
): Content {
  return textField({
    hint: 'A count, or a share such as 5%.',
    ...field,
    value: field.value?.toString(),
    onChange: (most) => field.onChange(/^\d+$/.test(most ?? '') ? Number(most) : most),
  });
}

export function checkField(
  field: Omit<Field<boolean>, 'onChange'> & { readonly onChange: (checked: boolean) => void },
): Content {
  return html`<label class="check">
    <input
      type="checkbox"
      .checked=${live(field.value ?? false)}
      ?disabled=${!!field.disabled}
      @change=${(event: Event) => field.onChange((event.target as HTMLInputElement).checked)}
    />
    <span>${field.label} ${hintOf(field)}</span>
  </label>`;
}

/** One of a group of radio buttons, drawn as a card. */
export function choiceCard(card: {
  readonly group: string;
  readonly title: string;
  readonly detail: string;
  readonly checked: boolean;
  readonly onChoose: () => void;
}): Content {
  return html`<label class="choice">
    <input
      type="radio"
      name=${card.group}
      .checked=${live(card.checked)}
      @change=${card.onChoose}
    />
    <span>
      <strong class="clip" title=${card.title}>${card.title}</strong>
      <span class="muted small">${card.detail}</span>
    </span>
  </label>`;
}
