// What analysis/report/views.hpp gives the page. Times are in seconds.

interface Case {
  name: string;
  workload: string;
  variant: string;
  device: string;
  axes: Record<string, string>;
  threads: number;
  phase: string;
  failure?: string;
}

interface TimedCase extends Case {
  seconds: number;
  samples: number[];
  items_per_second?: number;
  operations_per_second?: number;
  bytes_per_second?: number;
  ceiling_share?: number;
  watts?: number;
  joules?: number;
  kernels: Record<string, Record<string, number>>;
  notes: Record<string, string>;
  disturbances: string[];
}

// The index of a description, and then what a timed case measured. Zeros at the end are left out.
type CaseRow = [
  description: number, samples?: number[], seconds?: number, items_per_second?: number,
  operations_per_second?: number, bytes_per_second?: number, ceiling_share?: number, watts?: number,
  joules?: number
];

interface RunData {
  label: string;
  node: string;  // Empty unless a fleet's node was judged by this run.
  date: string;
  environment: [string, string][];
  roofs: {device: string, threads: number, what: string, rate: number}[];
  soak: {name: string, speeds: number[], watts: number}[];
  rows: CaseRow[];
}

interface RunsData {
  descriptions: Case[];
  runs: RunData[];
}

interface Difference {
  field: string;
  base: string;
  new: string;
}

interface Growth {
  name: string;
  base: number;
  new: number;
  unit: string;
}

interface CaseVerdict {
  name: string;
  metric?: string;
  base?: number;  // Unless the metric is a time.
  new?: number;
  base_seconds?: number;
  functions?: Growth[];
  verdict: string;
  suspect?: boolean;
  ratio?: number;
  interval?: [number, number|null];
  detail?: string;
  excused?: string;
}

interface Comparison {
  verdict: string;
  headline: string;
  findings: string[];
  warnings: string[];
  differences: Difference[];
  cases: CaseVerdict[];
  // These three come only with the preset `driver`.
  versions?: Difference[];
  areas?: {area: string, verdict: string, cases: string, geomean?: number, worst?: number}[];
  not_covered?: string[];
}

interface Environment {
  label: string;
  moment: number;  // Of its newest run. 0 if that has no date.
  measurements: {name: string, seconds: number, samples: number[], watts: number, joules: number}[];
  comparison?: Comparison;  // The base has none.
}

interface CaseHistory {
  name: string;
  times: number[];  // 0 where a run has none.
  changes: {run: number, ratio: number}[];
  lapse?: string;  // Why its newest runs have no time: "failed since run 20".
}

interface HistoryEvent {
  run: number;
  lapse?: string;  // If the cases lost their times there, and did not step.
  cases: {index: number, ratio: number}[];
  causes: (Difference&{run: number})[];
}

interface HistoryData {
  runs: {file: string, date: string, commit: string}[];
  cases: CaseHistory[];
  events: HistoryEvent[];
}

interface Host {
  name: string;
  verdict: string;
  ratio?: number;
  suspect?: boolean;
  slower: boolean;
  withoutPeers: boolean;
  detail: string;
  cases: CaseVerdict[];              // The worst.
  rest: [number, string, number][];  // The index of each other's name, its verdict and its ratio.
}

interface FleetData {
  against: 'itself'|'peers';
  comparison?: Comparison;
  findings: string[];
  names: string[];
  hosts: Host[];
}

interface PageData {
  title: string;
  opens: string;
  runs: RunsData;
  compare?: Environment[];
  history?: HistoryData;
  fleet?: FleetData;
}
