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
  /* In a task pane, the column's name gets a line of its own, which leaves room for the values. */
  @media (max-width: 480px) {
    tr {
      display: flex;
      flex-wrap: wrap;
    }
    tr > * {
      flex: 1 1 0;
    }
    tr > th:first-child {
      flex-basis: 100%;
    }
    thead th:first-child {
      height: 0;
      padding: 0;
      overflow: hidden;
    }
  }
  .more {
    justify-self: start;
  }
`;
