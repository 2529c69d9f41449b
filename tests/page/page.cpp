#include "tests/page/page.hpp"

#include <unistd.h>

namespace kerngauge::test {
namespace {

constexpr int window_height = 700;

std::unique_ptr<Browser> shared_browser;

fs::path profile_folder() {
  return fs::temp_directory_path() / fmt::format("kerngauge-browser-{}", getpid());
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(Chromium, Page, testing::Values("chromium"));
INSTANTIATE_TEST_SUITE_P(Firefox, Page, testing::Values("firefox"));

void Page::TearDownTestSuite() {
  shared_browser.reset();
  std::error_code still_in_use;  // Its helpers may outlive the browser by a moment.
  fs::remove_all(profile_folder(), still_in_use);
}

void Page::SetUp() {
  InFolder::SetUp();
  const std::string& name = GetParam();
  if (!shared_browser) {
    if (!has_program(name) && !has_program(name + "-esr"))
      GTEST_SKIP() << name << " is not installed";
    make_folder(profile_folder());
    shared_browser = (name == "firefox" ? start_firefox : start_chromium)(profile_folder());
  }
  set_width(desktop_width);
}

void Page::TearDown() {
  if (pages_ > 0) {
    filter("");
    const std::size_t tabs = texts("nav button").size();
    for (std::size_t tab = 1; tab <= std::max<std::size_t>(tabs, 1); ++tab) {
      click(fmt::format("nav button:nth-child({})", tab));
      click(".opens[aria-expanded=false]");
      EXPECT_THAT(texts("#evil, img"), ElementsAre());
      EXPECT_THAT(
          map_elements("main", R"(/NaN|undefined|Infinity|\[object/.exec(each.innerHTML) ?? '')"),
          ElementsAre(""));
    }
    EXPECT_THAT(browser().take_complaints(), ElementsAre());
  }
  InFolder::TearDown();
}

Browser& Page::browser() { return *shared_browser; }

void Page::open(const std::string& arguments, const std::string& fragment) {
  const std::string page = path(fmt::format("page{}.html", pages_));
  const Outcome outcome = kerngauge(fmt::format("report {} --out {}", arguments, page));
  if (outcome.status != 0) throw std::runtime_error("report failed: " + outcome.err);
  ++pages_;
  browser().open("file://" + page + fragment);
}

void Page::set_width(int width) {
  browser().set_size(width, window_height);
  wait_until(fmt::format("innerWidth === {}", width));
}

void Page::wait_until(const std::string& condition) {
  const std::string after_a_frame = fmt::format(
      "new Promise((done) => {{ const met = {}; requestAnimationFrame(() => done(met)); }})",
      condition);
  for (int frames = 0; !browser().evaluate(after_a_frame).get_or(false); ++frames) {
    if (frames > 5000) throw std::runtime_error("never true: " + condition);
  }
}

Words Page::map_elements(const std::string& selector, const std::string& expression) {
  const Json found = browser().evaluate(fmt::format(
      "[...document.querySelectorAll('{}')].map((each) => String({}))", selector, expression));
  Words all;
  for (const Json& each : found.elements()) all.push_back(each.text());
  return all;
}

Words Page::column(const std::string& table, int number) {
  return texts(fmt::format("[data-table={}] > table > tbody > :not(.detail) > :nth-child({})",
                           table, number));
}

void Page::click(const std::string& selector) { map_elements(selector, "each.click()"); }

void Page::focus(const std::string& selector) {
  browser().evaluate(fmt::format("document.querySelector('{}').focus()", selector));
}

void Page::filter(const std::string& words) {
  focus("#filter");
  map_elements("#filter", "each.select()");
  if (words.empty()) {
    map_elements("#filter", "each.value && document.execCommand('delete')");
  } else {
    browser().type(words);
  }
}

void Page::open_fleet(const std::function<void(Times&, Json&)>& odd) {
  Draws draws(1);
  for (int node = 0; node < 12; ++node) {
    Json context = Json::Object{{"host_name", fmt::format("node{:02}", node)}, {"num_cpus", 8}};
    Times times;
    for (int i = 0; i < 30; ++i)
      times.emplace_back(fmt::format("case{:02}", i), draws.factor(0.01) * (node == 3 ? 1.25 : 1));
    if (node == 3) odd(times, context);
    write(fmt::format("nodes/{}.json", node), made_run(times, 10, context).compact());
  }
  open(path("nodes") + " --by host");
}

void Page::open_runs(int count, const Words& names, const std::function<void(int, Times&)>& change,
                     int repetitions) {
  fs::remove_all(path("runs"));
  Draws draws(1);
  for (int run = 0; run < count; ++run) {
    Times times;
    for (const std::string& name : names) times.emplace_back(name, draws.factor(0.01));
    change(run, times);
    const Json context = Json::Object{{"date", fmt::format("2026-01-01T10:{:02}:00+00:00", run)}};
    write(fmt::format("runs/nightly-{}.json", run),
          made_run(times, repetitions, context).compact());
  }
  open(path("runs"));
}

Json own_row(const std::string& name, double seconds, double items, double ceiling_share) {
  return Json::Object{{"name", name},
                      {"real_time", seconds},
                      {"time_unit", "s"},
                      {"items_per_second", items / seconds},
                      {"operations_per_second", items / seconds},
                      {"ceiling_share", ceiling_share}};
}

std::string own_run(const Json::Array& rows) {
  const Json context = Json::Object{{"kerngauge", Json::Object{{"format", 1}}}};
  return Json(Json::Object{{"context", context}, {"benchmarks", rows}}).compact();
}

}  // namespace kerngauge::test
