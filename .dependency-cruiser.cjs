const tests = '\\.(test|testing)\\.ts$';

/** A rule that source files below `from` import nothing that `to` describes. */
const forbid = (name, from, to) => ({
  name,
  severity: 'error',
  from: { path: from, pathNot: tests },
  to,
});

module.exports = {
  forbidden: [
    // Imports of types count too.
    forbid('no-cycles', '^(engine|ui|hosts|sidecar)/', { circular: true }),
    forbid('engine-stands-alone', '^engine/', { path: '^(ui|hosts|sidecar)/' }),
    forbid('pages-have-no-node', '^(engine|ui|hosts)/', { dependencyTypes: ['core'] }),
    forbid('ui-knows-no-host', '^ui/', { path: '^(hosts|sidecar)/' }),
    forbid('hosts-reach-the-sidecar-by-http', '^hosts/', { path: '^sidecar/' }),
    forbid('sidecar-imports-no-page', '^sidecar/', { path: '^(ui|hosts)/' }),
    forbid('only-main-imports-commands', '^sidecar/(?!commands/|main)', {
      path: '^sidecar/commands/',
    }),
    forbid(
      'the-pipeline-is-on-top',
      '^engine/(dataverse|source|values|mapping|tables|powerquery)/',
      { path: '^engine/(changes|plan|apply|journal|undo|report|jobs|run-plan)/' },
    ),
    forbid('changes-are-plain-data', '^engine/changes/', {
      path: '^engine/(plan|apply|journal|undo|report|jobs)/',
    }),
    forbid('planning-only-reads', '^engine/(plan|undo)/', {
      path: '^engine/apply/',
      reachable: true,
    }),
    forbid('apply-plans-nothing', '^engine/apply/', { path: '^engine/(plan|undo)/' }),
    forbid('jobs-are-on-top', '^engine/(?!jobs/|library/|index)', { path: '^engine/jobs/' }),
    // A stand-in that shared code with its client would share its mistakes.
    forbid('sandbox-is-independent', '^sidecar/sandbox/', { path: '^engine/' }),
    forbid('product-imports-no-test', '^(engine|ui|hosts|sidecar)/', { path: `${tests}|^e2e/` }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'default'],
    },
  },
};
