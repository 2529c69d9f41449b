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

TEST_F(Report, TakesEveryRealFileThatCompareTakes) {
  const fs::path folder = public_file("results");
  if (folder.empty()) GTEST_SKIP() << "no public files";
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

}  // namespace
}  // namespace kerngauge::test
