// The page of `report`, in a real browser.
#include "tests/helpers/browser.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

constexpr const char* hostile =
    R"(</script><img id=evil src="x.png" onerror=alert(1)><!--'"&amp;DATA_GOES_HERE)";

class Report : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (!has_program("chromium")) GTEST_SKIP() << "Chromium is not installed";
  }
  void open(const std::string& arguments, bool dark = false) {
    const std::string page = path(fmt::format("page{}.html", ++pages_));
    const Outcome outcome = kerngauge(fmt::format("report {} --out {}", arguments, page));
    ASSERT_EQ(outcome.status, 0) << outcome;
    browser().open(page, dark);
  }
  Browser& browser() {
    if (!browser_) browser_ = std::make_unique<Browser>(path("profile"));
    return *browser_;
  }
  Words texts(const std::string& selector) {
    Words all;
    const Json found = browser().evaluate(fmt::format(
        "[...document.querySelectorAll('{}')].map((each) => each.textContent)", selector));
    for (const Json& each : found.elements()) all.push_back(each.text());
    return all;
  }
  Words names() { return texts("main > section:last-of-type tbody > .opens > :first-child"); }
  void click(const std::string& selector) {
    browser().evaluate(
        fmt::format("document.querySelectorAll('{}').forEach((each) => each.click())", selector));
  }
  void filter(const std::string& words) {
    browser().evaluate("document.getElementById('filter').focus()");
    browser().type(words);
  }

  /// Twelve nodes of thirty cases. `odd` may change node 3, which takes 25% longer.
  void open_fleet(const std::function<void(Times&, Json&)>& odd) {
    Draws draws(1);
    for (int node = 0; node < 12; ++node) {
      Json context = Json::Object{{"host_name", fmt::format("node{:02}", node)}, {"num_cpus", 8}};
      Times times;
      for (int i = 0; i < 30; ++i)
        times.emplace_back(fmt::format("case{:02}", i),
                           draws.factor(0.01) * (node == 3 ? 1.25 : 1));
      if (node == 3) odd(times, context);
      write(fmt::format("nodes/{}.json", node), made_run(times, 10, context).compact());
    }
    open(path("nodes") + " --by host");
  }

  /// Thirty runs of the cases "a" and "b", each as `change` leaves it.
  void open_history(const std::function<Json(int run, Times)>& change) {
    Draws draws(1);
    for (int run = 0; run < 30; ++run) {
      Json made = change(run, {{"a", draws.factor(0.01)}, {"b", draws.factor(0.01)}});
      made.set("context", Json::Object{{"date", fmt::format("2026-01-01T10:{:02}:00+00:00", run)}});
      write(fmt::format("runs/{}.json", run), made.compact());
    }
    open(path("runs"));
  }

  /// Goes through every view with every row open.
  void TearDown() override {
    if (browser_) {
      for (std::size_t tab = 0; tab <= texts("nav button").size(); ++tab) {
        click(fmt::format("nav button:nth-child({})", tab));
        click(".opens");
        EXPECT_THAT(texts("#evil, img"), ElementsAre());
        EXPECT_THAT(texts("main").at(0), Not(ContainsRegex("NaN|undefined|Infinity|\\[object")));
      }
      EXPECT_THAT(browser_->complaints, ElementsAre());
      EXPECT_THAT(browser_->requests, ElementsAre());
      browser_.reset();
    }
    InFolder::TearDown();
  }

 private:
  std::unique_ptr<Browser> browser_;
  int pages_ = 0;
};

TEST_F(Report, ShowsOneRunFromEverySide) {
  const Outcome run = kerngauge(
      fmt::format("run '^(wait|nbody/(scalar|tiled))' --device cpu,pretend:0 --threads 1,2 --set "
                  "bodies=64,256 --set length=4 --set dtype=f32 --phase steady,roundtrip "
                  "--rounds 1 --min-time 1e-4 --out {}{}",
                  path("run.json"), plugin_option("pretend_device")),
      "PRETEND_LOCATION=0000:01:00.0 PRETEND_MILLIWATTS=250000 LD_LIBRARY_PATH=" +
          built("lib/pretend"));
  ASSERT_EQ(run.status, 0) << run;
  open(path("run.json"), true);
  EXPECT_THAT(texts("h2"), ElementsAre("Variants side by side", "Thread scaling", "Size sweeps",
                                       "Phases", "Roofline", "Energy", "Cases", "Environment"));
  EXPECT_THAT(texts(".bars .number"), testing::Contains("500 mJ at 250 W"));
  const std::string ground = "getComputedStyle(document.body).backgroundColor";
  EXPECT_EQ(browser().evaluate(ground).text(), "rgb(17, 21, 26)");
  click("header > button");
  EXPECT_EQ(browser().evaluate(ground).text(), "rgb(255, 255, 255)");
}

TEST_F(Report, ComparesEnvironmentsSortsFiltersAndKeepsNamesAsText) {
  const auto side = [&](const char* file, const std::string& version, double slow) {
    return write(file, made_run({{"sort/8", 1}, {"sort/64", slow}, {hostile, 3}}, 10,
                                Json::Object{{"library_version", version}, {hostile, version}})
                           .pretty());
  };
  open(fmt::format("{} {} {} --title '<img id=evil>'", side("a.json", "v1", 2),
                   side("b.json", hostile, 3), side("c.json", "v3", 2)));
  EXPECT_THAT(texts("h1"), ElementsAre("<img id=evil>"));
  EXPECT_THAT(texts("main > :nth-child(-n+2) strong"),
              ElementsAre(HasSubstr("regression: 1 slower, 2 same"), HasSubstr("pass: 3 same")));
  EXPECT_THAT(texts(".cell.slower"), ElementsAre(ContainsRegex("1.500 1.4.* to 1.5.* slower")));
  EXPECT_THAT(names(), ElementsAre("sort/64", hostile, "sort/8"));
  click("th:nth-child(2) button");
  EXPECT_THAT(names(), ElementsAre(hostile, "sort/64", "sort/8"));
  filter("SORT 8");
  EXPECT_THAT(names(), ElementsAre("sort/8"));
  browser().evaluate("search.value = ''");
}

TEST_F(Report, ShowsAHistoryWithTheVersionThatChanged) {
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
  EXPECT_THAT(texts("main > section:first-of-type td"),
              ElementsAre("25", "2026-01-01 10:25", "2", ContainsRegex("\\+[23].%"),
                          fmt::format("commit: c24 → c25driver: 575 → {}", hostile)));
  filter("calm");
  EXPECT_THAT(names(), ElementsAre("calm"));
  browser().evaluate("search.value = ''");
}

TEST_F(Report, NamesTheSlowNodeOfAFleet) {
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

TEST_F(Report, ScalesByRatesWhereTheWorkDiffers) {
  const auto row = [](const char* variant, int threads, double time, double items) {
    return Json::Object{
        {"name", fmt::format("peak/{}/cpu/what:f32/threads:{}/steady", variant, threads)},
        {"real_time", time},
        {"items_per_second", items / time}};
  };
  const Json run = Json::Object{
      {"context", Json::Object{{"kerngauge", Json::Object{{"format", 1}}}}},
      {"benchmarks", Json::Array{row("a", 1, 0.66, 1), row("a", 2, 1, 2), row("b", 1, 1, 2)}}};
  open(write("run.json", run.pretty()));
  EXPECT_THAT(texts("svg title"), testing::Contains(testing::EndsWith("threads:2/steady: 1.32×")));
  EXPECT_THAT(texts(".bars .number"),
              ElementsAre(testing::EndsWith("1.32×"), testing::EndsWith(" 1×")));
}

TEST_F(Report, NamesASlowNodeThatAlsoLacksACaseAndFindsItByAnyCase) {
  open_fleet([](Times& times, Json&) { times.pop_back(); });
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("Slower than their peers: node03"));
  for (int i = 0; i < 30; ++i) {
    browser().evaluate("search.value = ''");
    filter(fmt::format("case{:02}", i));
    EXPECT_EQ(names().size(), 12) << i;
  }
  browser().evaluate("search.value = ''");
}

TEST_F(Report, SaysThatANodeHasNoPeersAndWhatDiffers) {
  open_fleet([](Times&, Json& context) { context.set("num_cpus", 6); });
  EXPECT_THAT(texts(".verdict.inconclusive"),
              ElementsAre(AllOf(HasSubstr("node03: no peers with this hardware"),
                                HasSubstr("its num_cpus is 6, and that of most peers 8"))));
  EXPECT_THAT(texts("main").at(0), Not(HasSubstr("noisy")));
}

TEST_F(Report, ACaseThatFailsIsAnEventAndHasNoNewestTime) {
  open_history([](int run, Times times) {
    if (run >= 20) times[1].second = 0;
    return made_run(times, 1);
  });
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("30 runs of 2 cases: 1 event"));
  EXPECT_THAT(texts("main > section:first-of-type td:nth-child(4)"),
              ElementsAre("failed since run 20"));
  EXPECT_THAT(texts("main > section:last-of-type td:nth-child(3)"),
              ElementsAre(HasSubstr("s"), "failed since run 20"));
}

TEST_F(Report, ClearStepsAtDifferentRunsAreTwoEvents) {
  for (const double second : {2.0, 0.5}) {
    open_history([&](int run, Times times) {
      times[0].second *= run >= 18 ? 0.5 : 1;
      times[1].second *= run >= 20 ? second : 1;
      return made_run(times, 1);
    });
    EXPECT_THAT(texts("main > section:first-of-type td:first-child"), ElementsAre("18", "20"))
        << second;
  }
}

TEST_F(Report, TakesOldAndOddFilesOfOtherPrograms) {
  for (const char* name :
       {"aggregates_only", "duplicate_names", "no_run_type", "error_in_base", "nan_cv_counter"}) {
    open(fmt::format("tests/data/cases/{}/base.json", name));
    EXPECT_THAT(texts("main").at(0),
                AllOf(HasSubstr("Cases"), Not(ContainsRegex("NaN|undefined|Infinity"))))
        << name;
  }
}

TEST_F(Report, TakesEveryRealFileThatCompareTakes) {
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

TEST_F(Report, NeverReplacesWhatItReads) {
  const std::string run = write("run.json", made_run({{"a", 1}}).pretty());
  EXPECT_TRUE(refused(kerngauge(fmt::format("report {0} --out {0}", run)), "cannot be an output"));
}

TEST_F(Report, NamesTheFunctionThatGrewUnderEachMetric) {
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
      texts("main > section:last-of-type tbody > .opens"),
      ElementsAre(AllOf(HasSubstr("k (instructions)1,000"), HasSubstr("slower"),
                        HasSubstr(hostile + std::string(" grew from 1,000 to 1,020 instructions"))),
                  AllOf(HasSubstr("k1 ms"), HasSubstr("same"))));
}

}  // namespace
}  // namespace kerngauge::test
