// What each view says of its files.
#include "tests/page/page.hpp"

namespace kerngauge::test {
namespace {

TEST_P(Page, ShowsOneRunFromEverySide) {
  const Outcome run = kerngauge(
      fmt::format("run '^(wait|nbody/(scalar|tiled))' --device cpu,pretend:0 --threads 1,2 --set "
                  "bodies=64,256 --set length=4 --set dtype=f32 --phase steady,roundtrip "
                  "--rounds 1 --min-time 1e-4 --out {}{}",
                  path("run.json"), plugin_option("pretend_device")),
      "PRETEND_LOCATION=0000:01:00.0 PRETEND_MILLIWATTS=250000 LD_LIBRARY_PATH=" +
          built("lib/pretend"));
  ASSERT_EQ(run.status, 0) << run;
  browser().prefer_dark(true);
  wait_until("matchMedia('(prefers-color-scheme: dark)').matches");
  open(path("run.json"));
  EXPECT_THAT(texts("h2"), ElementsAre("Variants side by side", "Thread scaling", "Size sweeps",
                                       "Phases", "Roofline", "Energy", "Cases", "Environment"));
  EXPECT_THAT(texts(".bars .number"), testing::Contains("500 mJ at 250 W"));
  const std::string ground = "getComputedStyle(document.body).backgroundColor";
  EXPECT_EQ(browser().evaluate(ground).text(), "rgb(17, 21, 26)");
  click("header > button");
  EXPECT_EQ(browser().evaluate(ground).text(), "rgb(255, 255, 255)");
}

TEST_P(Page, ComparesEnvironmentsSortsFiltersAndKeepsNamesAsText) {
  const auto side = [&](const char* file, const std::string& version, double slow) {
    return write(file, made_run({{"sort/8", 1}, {"sort/64", slow}, {hostile, 3}}, 10,
                                Json::Object{{"library_version", version}, {hostile, version}})
                           .pretty());
  };
  open(fmt::format("{} {} {} --title '<img id=evil>'", side("a.json", "v1", 2),
                   side("b.json", hostile, 3), side("c.json", "v3", 2)));
  EXPECT_THAT(texts("h1"), ElementsAre("<img id=evil>"));
  EXPECT_THAT(texts(".verdict strong"), ElementsAre(HasSubstr("regression: 1 slower, 2 same")));
  EXPECT_THAT(column("runs", 2), ElementsAre(HasSubstr("pass: 3 same")));
  EXPECT_THAT(column("ratios"), ElementsAre("sort/64", hostile, "sort/8"));
  click("[data-table=ratios] .opens:first-child");
  EXPECT_THAT(texts(".detail .ratio.slower"),
              ElementsAre(ContainsRegex("1.500 slower 1.4.* to 1.5")));
  click("[data-table=ratios] th:nth-child(4) button");
  EXPECT_THAT(column("ratios"), ElementsAre(hostile, "sort/64", "sort/8"));
  filter("SORT 8");
  EXPECT_THAT(column("ratios"), ElementsAre("sort/8"));
}

TEST_P(Page, ShowsAHistoryWithTheVersionThatChanged) {
  Draws draws(1);
  for (int run = 0; run < 40; ++run) {
    const double step = run < 25 ? 1 : 1.3;
    const Json context = Json::Object{{"date", fmt::format("2026-01-01T10:{:02}:00+00:00", run)},
                                      {"commit", fmt::format("c{}", run)},
                                      {"driver", run < 25 ? "575" : hostile}};
    write(fmt::format("runs/{}.json", 99 - run), made_run({{"a", step * draws.factor(0.01)},
                                                           {hostile, step * draws.factor(0.01)},
                                                           {"calm", draws.factor(0.01)}},
                                                          1, context)
                                                     .compact());
  }
  open(path("runs"));
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("40 runs of 3 cases: 1 event"));
  EXPECT_THAT(
      texts("[data-table=events] td"),
      ElementsAre(HasSubstr("and 1 more"), ContainsRegex("\\+[23].%"), "25", "2026-01-01 10:25",
                  fmt::format("commit: c24 → c25driver: 575 → {}", hostile)));
  filter("calm");
  EXPECT_THAT(column("history"), ElementsAre("calm"));
}

TEST_P(Page, NamesTheSlowNodeOfAFleet) {
  Draws draws(1);
  for (int node = 0; node < 12; ++node) {
    const Json context =
        Json::Object{{"host_name", node == 3 ? hostile : fmt::format("node{}", node)}};
    write(fmt::format("before/{}.json", node),
          made_run({{"a", draws.factor(0.01)}}, 10, context).compact());
    write(fmt::format("after/{}.json", node),
          made_run({{"a", draws.factor(0.01) * (node == 3 ? 1.3 : 1)}}, 10, context).compact());
  }
  open(fmt::format("{} {} --by host", path("before"), path("after")));
  EXPECT_THAT(texts(".verdict strong"),
              ElementsAre(ContainsRegex("^regression. 12 nodes: .*1 regression")));
  open(path("after"));
  EXPECT_THAT(texts(".verdict strong"),
              ElementsAre(fmt::format("Slower than their peers: {}", hostile)));
}

TEST_P(Page, NamesASlowNodeThatAlsoLacksACaseAndFindsItByAnyCase) {
  open_fleet([](Times& times, Json&) { times.pop_back(); });
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("Slower than their peers: node03"));
  for (const int i : {0, 11, 22, 29}) {
    filter(fmt::format("case{:02}", i));
    EXPECT_EQ(column("nodes").size(), 12) << i;
  }
}

TEST_P(Page, SaysThatANodeHasNoPeersAndWhatDiffers) {
  open_fleet([](Times&, Json& context) { context.set("num_cpus", 6); });
  EXPECT_THAT(texts(".verdict.inconclusive"),
              ElementsAre(AllOf(HasSubstr("node03: no peers with this hardware"),
                                HasSubstr("its num_cpus is 6, and that of most peers 8"))));
  EXPECT_THAT(texts("main").at(0), Not(HasSubstr("noisy")));
}

TEST_P(Page, ACaseThatFailsIsAnEventAndHasNoNewestTime) {
  open_runs(30, {"a", "b"}, [](int run, Times& times) { times[1].second *= run < 20 ? 1 : 0; });
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("30 runs of 2 cases: 1 event"));
  EXPECT_THAT(column("events", 2), ElementsAre("failed since run 20 "));
  EXPECT_THAT(column("history", 3), ElementsAre("failed since run 20 ", ContainsRegex("[mµ]+s")));
}

TEST_P(Page, ClearStepsAtDifferentRunsAreTwoEvents) {
  for (const double second : {2.0, 0.5}) {
    open_runs(30, {"a", "b"}, [&](int run, Times& times) {
      times[0].second *= run >= 18 ? 0.5 : 1;
      times[1].second *= run >= 20 ? second : 1;
    });
    EXPECT_THAT(column("events", 3), ElementsAre("20", "18")) << second;
  }
}

TEST_P(Page, TakesOldAndOddFilesOfOtherPrograms) {
  for (const char* name :
       {"aggregates_only", "duplicate_names", "no_run_type", "error_in_base", "nan_cv_counter"}) {
    open(fmt::format("tests/data/cases/{}/base.json", name));
    EXPECT_THAT(texts("main").at(0),
                AllOf(HasSubstr("Cases"), Not(ContainsRegex("NaN|undefined|Infinity"))))
        << name;
  }
}

TEST_P(Page, TakesOurOldestFormatAndRowsWithLayers) {
  open("tests/data/format-1/result.json");
  EXPECT_THAT(column("cases"), Not(testing::IsEmpty()));
  Json row = own_row("dpu/host/cpu/model:resnet50/threads:1/steady", 0.5, 1);
  row.set("layers", Json::Array{Json::Object{{"name", hostile}, {"op", "conv2d"}, {"ms", 400}}});
  open(write("run.json", own_run({row})));
  EXPECT_THAT(column("cases", 2), ElementsAre("500 ms"));
}

TEST_P(Page, TakesEveryRealFileThatCompareTakes) {
  const fs::path folder = public_file("results");
  if (folder.empty()) GTEST_SKIP() << no_public_files;
  int opened = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (file.extension() != ".json" ||
        kerngauge(fmt::format("compare {0} {0}", file.string())).status == 2)
      continue;
    open(file);
    EXPECT_THAT(texts("main").at(0),
                AllOf(HasSubstr("Cases"), Not(ContainsRegex("NaN|undefined|Infinity"))))
        << file;
    ++opened;
  }
  EXPECT_GT(opened, 8);
}

TEST_P(Page, NeverReplacesWhatItReads) {
  const std::string run = write("run.json", made_run({{"a", 1}}).pretty());
  EXPECT_TRUE(refused(kerngauge(fmt::format("report {0} --out {0}", run)), "cannot be an output"));
}

TEST_P(Page, NamesTheFunctionThatGrewUnderEachMetric) {
  const auto run = [&](const char* file, double instructions) {
    Json document = made_run({{"k", 1}});
    Json::Array rows = document["benchmarks"].elements();
    for (Json& row : rows) row.set("instructions", instructions);
    rows.front().set("functions",
                     Json::Object{{"instructions", Json::Object{{hostile, instructions}}}});
    document.set("benchmarks", rows);
    return write(file, document.compact());
  };
  open(fmt::format("{} {} --metric time,instructions", run("a.json", 1000), run("b.json", 1020)));
  EXPECT_THAT(
      texts("[data-table=ratios] .opens"),
      ElementsAre(AllOf(HasSubstr("k (instructions)1.020 slower"),
                        HasSubstr(hostile + std::string(" grew from 1,000 to 1,020 instructions"))),
                  AllOf(HasSubstr("k1.000 same"), HasSubstr("1 ms"))));
}

}  // namespace
}  // namespace kerngauge::test
