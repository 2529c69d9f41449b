// Reading everyone's result files.
#include "analysis/results/context.hpp"
#include "analysis/results/reader.hpp"
#include "analysis/results/writer.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

RunResult with_rows(const std::string& rows, const std::string& context = "{}") {
  return parse_run(fmt::format(R"({{"context": {}, "benchmarks": [{}]}})", context, rows), "file");
}

std::string refusal(const std::string& bytes) {
  try {
    parse_run(bytes, "file");
  } catch (const UsageError& fault) {
    return fault.what();
  }
  return "it was read";
}

Words names_in(const RunResult& run) {
  Words names;
  for (const CaseResult& each : run.cases) names.push_back(each.name);
  return names;
}

std::string widened(const std::string& ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(ResultReader, IsTheSameHoweverItWasSaved) {
  const std::string clean = made_run({{"a", 2}}, 3).pretty();
  std::string crlf;
  for (const char c : clean) crlf += c == '\n' ? "\r\n" : std::string(1, c);
  const std::string noisy = "{\"gpu\": 0} ready {\nprompt> " + crlf + "bye }\r\n";
  for (const std::string& bytes : {clean, crlf, "\xEF\xBB\xBF" + clean, widened(crlf, false),
                                   widened(clean, true), noisy, widened(noisy, false)}) {
    const RunResult run = parse_run(bytes, "file");
    ASSERT_THAT(names_in(run), ElementsAre("a"));
    EXPECT_DOUBLE_EQ(run.cases[0].centre(), 2e-3);
  }
  EXPECT_THAT(parse_run(noisy, "file").warnings, ElementsAre(HasSubstr("other text")));
}

TEST(ResultReader, AFileCutAnywhereIsRefused) {
  const std::string whole = made_run({{"a", 2}, {"b", 3}}, 2).compact();
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_NE(refusal(whole.substr(0, size)), "it was read") << size;
  EXPECT_THAT(refusal(whole.substr(0, whole.size() - 2)), HasSubstr("did not finish"));
}

TEST(ResultReader, EachRefusalNamesItsCause) {
  const auto row = [](const char* fields) {
    return fmt::format("{{\"benchmarks\": [\n{{\"name\": \"a\", {}}}]}}", fields);
  };
  EXPECT_THAT(refusal(row(R"("real_time": 12,048, "cpu_time": 1)")),
              AllOf(HasSubstr("line 2, column 31"), HasSubstr("locale")));
  for (const char* field : {R"("x": nan)", R"("rms": 2%)", R"("x": "C:\Users")"})
    EXPECT_THAT(refusal(row(field)), ContainsRegex("line 2, column [0-9]+: not JSON"));
  EXPECT_THAT(refusal(row("\"x\": \"caf\xE9\"")), HasSubstr("not UTF-8"));
  EXPECT_THAT(refusal(row(R"("real_time": 1, "time_unit": "weeks")")), HasSubstr("'weeks'"));
  EXPECT_THAT(refusal(row(R"("real_time": 1)") + row(R"("real_time": 2)")),
              HasSubstr("a second run"));
  EXPECT_THAT(refusal("name,iterations,real_time\n"), HasSubstr("--benchmark_out_format=json"));
  EXPECT_THAT(refusal(R"({"version": 1})"), HasSubstr("not a result file"));
  EXPECT_THAT(refusal(R"({"context": {"kerngauge": {"format": 2}}, "benchmarks": []})"),
              HasSubstr("unknown format 2"));
  EXPECT_THAT(refusal("{\"context\":" + std::string(100000, '[') + "}"), HasSubstr("64 deep"));
}

TEST(ResultReader, OldFilesTellAggregatesAndRepeatedNamesByTheirOrder) {
  const RunResult run = with_rows(R"(
      {"name": "k", "real_time": 1}, {"name": "k", "real_time": 3},
      {"name": "k_mean", "real_time": 2}, {"name": "k_stddev", "real_time": 0},
      {"name": "k", "real_time": 7}, {"name": "k", "real_time": 9},
      {"name": "k_mean", "real_time": 8}, {"name": "k_stddev", "real_time": 1},
      {"name": "k_BigO", "big_o": "N"}, {"name": "k_RMS", "rms": 0.1}, {"name": "running_mean", "real_time": 5},
      {"name": "t/threads:4", "real_time": 1})");
  ASSERT_THAT(names_in(run), ElementsAre("k", "k #2", "running_mean", "t/threads:4"));
  EXPECT_DOUBLE_EQ(run.cases[0].centre(), 2e-9);
  EXPECT_DOUBLE_EQ(run.cases[1].centre(), 8e-9);
  EXPECT_DOUBLE_EQ(run.cases[3].centre(), 4e-9);
}

TEST(ResultReader, InterleavedFamiliesOfOneNameKeepTheProgramsOrder) {
  const RunResult run =
      with_rows(R"({"name": "k", "family_index": 1, "real_time": 9, "time_unit": "s"},
      {"name": "k", "family_index": 0, "real_time": 1, "time_unit": "s"},
      {"name": "k", "family_index": 1, "real_time": 9, "time_unit": "s"})");
  EXPECT_THAT(run.cases.at(0).times(), ElementsAre(1));
  EXPECT_THAT(run.cases.at(1).times(), ElementsAre(9, 9));
}

TEST(ResultReader, NoBadTimeIsAMeasurement) {
  for (const char* fields : {R"("real_time": 0)", R"("real_time": -1)", R"("real_time": Infinity)",
                             R"("real_time": null)", R"("real_time": "5")", R"("cpu_time": 5)",
                             R"("real_time": 5, "error_occurred": true)"}) {
    const RunResult run =
        with_rows(fmt::format(R"({{"name": "k", "real_time": 5}}, {{"name": "k", {}}})", fields));
    EXPECT_TRUE(run.cases.at(0).failed()) << fields;
  }
}

TEST(ResultReader, SuffixesGoUnlessTheyTellCasesApart) {
  EXPECT_EQ(
      without_suffixes("k/8/min_time:0.5/iterations:5/repeats:3/process_time/real_time/threads:2"),
      "k/8/threads:2");
  EXPECT_EQ(without_suffixes("k/real_time/8"), "k/real_time/8");
  EXPECT_THAT(names_in(parse_run(
                  made_run({{"a/real_time", 1}, {"b", 1}, {"b/real_time", 1}}).compact(), "file")),
              ElementsAre("a", "b", "b/real_time"));
}

TEST(ResultReader, OldSpellingsOfCacheSizesAreTheSameHardware) {
  const auto with_cache = [](double size) {
    return Json::parse(fmt::format(R"({{"caches": [{{"level": 1, "size": {}}}]}})", size));
  };
  EXPECT_TRUE(same_hardware(with_cache(32768), with_cache(32768000), {}));
  EXPECT_TRUE(same_hardware(with_cache(32768), with_cache(32000000), {}));
  EXPECT_FALSE(same_hardware(with_cache(32768), with_cache(49152), {}));
}

TEST(ResultReader, PublicFilesAreReadOrRefusedWithTheCause) {
  const fs::path folder = public_file("results");
  if (folder.empty()) GTEST_SKIP() << no_public_files;
  const std::map<std::string, std::pair<int, std::string>> exceptions{
      {"cudnn_errors.json", {0, "on both sides, error: "}},
      {"cudnn_truncated.json", {2, "did not finish"}},
      {"ecs_empty.json", {2, "holds no benchmarks"}}};
  for (const fs::path& file : run_files_in(folder)) {
    const Outcome outcome = kerngauge(fmt::format("compare {0} {0}", file.string()));
    const auto exception = exceptions.find(file.filename());
    const auto [status, text] = exception != exceptions.end()
                                    ? exception->second
                                    : std::pair(0, std::string("geometric mean 1.000"));
    EXPECT_EQ(outcome.status, status) << file;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(text)) << file;
  }
}

TEST(ResultReader, WhatIsWrittenIsReadBack) {
  std::vector<RunResult> runs = read_runs("tests/data/format-1/result.json");
  for (const char* name : {"aggregates_only", "duplicate_names", "threads_semantics", "no_run_type",
                           "error_in_base", "nan_cv_counter"})
    runs.push_back(read_runs(fmt::format("tests/data/cases/{}/base.json", name)).front());
  runs.push_back(read_runs("tests/data/green/skipped-case.json").front());
  const auto summary = [](const RunResult& run) {
    Words lines;
    for (const CaseResult& each : run.cases) {
      const auto [deviation, count] = each.aggregates.value_or(Aggregates{});
      lines.push_back(fmt::format("{} {} {} {:.4g} {:.4g} {:.4g} {:.4g} {} {} {}", each.name,
                                  each.full_name, each.failure(), fmt::join(each.times(), ","),
                                  fmt::join(each.times(&Round::cpu_seconds), ","),
                                  fmt::join(each.rates(), ","), deviation, count, each.notes,
                                  each.input_digest));
    }
    return lines;
  };
  for (const RunResult& run : runs) {
    for (const std::string& text : {result_file_text(run), baseline_file_text(run)})
      EXPECT_EQ(summary(parse_run(text, "text")), summary(run)) << run.source;
  }
}

TEST(ResultReader, EveryFormatVersionOpensWhole) {
  for (const char* path : {"tests/data/format-2/testbed", "tests/data/format-1/result.json",
                           "tests/data/format-1/testbed"}) {
    const RunResult run = read_runs(path).back();
    ASSERT_THAT(names_in(run),
                ElementsAre("nbody/tiled/cpu/dtype:f32/bodies:1089/threads:1/steady"));
    EXPECT_EQ(run.cases[0].rounds.size(), 3);
    EXPECT_EQ(run.cases[0].work.ceiling, "f32");
    EXPECT_NEAR(run.cases[0].rates().back(), 0.7054, 1e-4);
    EXPECT_THAT(run.cases[0].input_digest, testing::StartsWith("xxh3:"));
    EXPECT_EQ(run.context.labels["purpose"].text(), "format sample");
  }
  for (const int format : {1, 2}) {
    const Outcome outcome = kerngauge(
        fmt::format("compare tests/data/format-{}/testbed tests/data/format-1/result.json --json - "
                    "--policy tests/data/format-1/policy.json",
                    format));
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_NEAR(number(outcome.json()["geomean"]), 1, 1e-5);
  }
}

}  // namespace
}  // namespace kerngauge::test
