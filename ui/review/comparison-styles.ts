import { css } from 'lit';

/** For a list of records, each with a table of the values that differ. */
export const comparisonStyles = css`
  .comparison {
    display: grid;
    gap: 6px;
    padding-top: 12px;
    border-top: 1px solid var(--colorNeutralStroke3);
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th,
  td {
    padding: 4px 8px;
    overflow-wrap: anywhere;
    font-weight: 400;
    text-align: start;
    vertical-align: top;
  }
  th:first-child {
    width: 26%;
    padding-inline-start: 0;
  }
  td {
    white-space: pre-wrap;
  }
  .more {
    justify-self: start;
  }
`;
