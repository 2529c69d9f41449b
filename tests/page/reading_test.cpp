// Whether a reader can see what matters, and get about by keyboard and by address.
#include <span>

#include "tests/page/page.hpp"

namespace kerngauge::test {
namespace {

using testing::Each;
using testing::StartsWith;

Words long_names(int count) {
  Words names;
  for (int i = 0; i < count; ++i)
    names.push_back(fmt::format(
        "softmax/vectorized/cpu/dtype:f32/rows:4096/classes:{}/threads:1/steady", i + 1));
  return names;
}

/// Makes the last case half as slow again in that run.
auto slower_in(int slow_run) {
  return [slow_run](int run, Times& times) { times.back().second *= run == slow_run ? 1.5 : 1; };
}

/// Whether `each` lies in the window, and no header or edge of a table covers it.
constexpr const char* is_in_view = R"((() => {
  const {left, right, top, bottom} = each.getClientRects()[0];
  const hits = (x, y) => each.contains(document.elementFromPoint(x, y));
  return hits(left + 6, top + 3) && hits(right - 6, Math.min(top + 12, bottom - 3));
})())";

/// The text of any cell that sticks out sideways, or of any name of less than 25 letters a line.
constexpr const char* cramped_cells =
    R"([...document.querySelectorAll('td, th, .wraps, svg')].filter((each) => {
  const {right, width} = each.getBoundingClientRect();
  const isLongName = each.matches('.wide > tbody > * > :first-child > .wraps') && each.textContent.length > 32;
  return right > document.documentElement.clientWidth || (isLongName && width < 220);
}).slice(0, 3).map((each) => each.outerHTML).join())";

TEST_P(Page, EveryTableFitsAPhoneWithItsNamesReadable) {
  const auto expect_all_to_fit = [] {
    for (std::size_t tab = 1; tab <= std::max<std::size_t>(texts("nav button").size(), 1); ++tab) {
      click(fmt::format("nav button:nth-child({})", tab));
      click(".opens:first-child");
      EXPECT_EQ(browser().evaluate(cramped_cells).text(), "") << "tab " << tab;
      EXPECT_THAT(map_elements("html, .table", "each.scrollWidth - each.clientWidth <= 1"),
                  Each("true"))
          << "tab " << tab;
    }
  };
  open_runs(11, long_names(3), slower_in(10), 10);
  set_width(phone_width);  // As when a phone is turned.
  EXPECT_EQ(browser().evaluate(cramped_cells).text(), "");
  expect_all_to_fit();
  open_runs(2, long_names(3), slower_in(1), 10);
  expect_all_to_fit();
  open_fleet([](Times& times, Json&) { times.emplace_back(std::string(200, 'x'), 1); });
  expect_all_to_fit();
  open("docs/evidence/h100-cuda-12.9-13.0");
  expect_all_to_fit();
}

TEST_P(Page, FourRunsLeaveRoomForTheNamesAndShowTheVerdict) {
  open_runs(4, long_names(3), slower_in(3), 10);
  EXPECT_THAT(texts(".stacked"), ElementsAre());
  EXPECT_THAT(map_elements("[data-table=ratios] td:first-child", "each.offsetWidth >= 400"),
              ElementsAre("true", "true", "true"));
  EXPECT_EQ(browser().evaluate(cramped_cells).text(), "");
  EXPECT_THAT(map_elements(".ratio.slower", is_in_view), ElementsAre("true"));
}

TEST_P(Page, TheFocusStaysInViewAfterSortingByKeyboard) {
  open_runs(1, long_names(60), slower_in(0));
  focus("[data-table=cases] th button");
  browser().press(tab_key);
  for (const char* order : {"descending", "ascending", "none"}) {
    browser().press(enter_key);
    EXPECT_THAT(map_elements("th :focus", "each.textContent + ' ' + each.parentNode.ariaSort"),
                ElementsAre(std::string("time ") + order));
    EXPECT_THAT(map_elements(":focus", is_in_view), ElementsAre("true"));
    if (*order == 'd') {
      EXPECT_EQ(column("cases").at(0), long_names(60).back());
    }
  }
}

TEST_P(Page, TheFocusNeverHidesBehindTheHeader) {
  open_runs(1, long_names(60), slower_in(0));
  focus(".opens:nth-child(9)");
  map_elements(":focus",
               "scrollBy(0, each.getBoundingClientRect().top - "
               "document.querySelector('header').offsetHeight)");
  for (int i = 0; i < 3; ++i) {
    browser().press(back_tab_key);
    EXPECT_THAT(map_elements(".opens:focus", is_in_view), ElementsAre("true")) << i;
  }
  browser().press(space_key);
  EXPECT_THAT(texts(":focus + .detail"), ElementsAre(HasSubstr("Samples")));
}

TEST_P(Page, TheFocusStaysOnTheChoiceOfARunAndFollowsShowMore) {
  open_runs(6, {"a"}, slower_in(5), 10);
  focus("[data-table=runs] .more");
  browser().press(enter_key);
  EXPECT_THAT(texts(":focus > :first-child"), ElementsAre("nightly-1"));
  click("nav button:last-child");
  focus("#run");
  for (const char* run : {"nightly-4:", "nightly-3:"}) {
    browser().press(up_key);
    wait_until(fmt::format("document.querySelector('.verdict').textContent.includes('{}')", run));
    EXPECT_THAT(map_elements("#run:focus", is_in_view), ElementsAre("true"));
  }
}

TEST_P(Page, TheNewestRegressionOfElevenRunsComesFirst) {
  const Words names = long_names(20);
  open_runs(
      11, names,
      [](int run, Times& times) {
        slower_in(10)(run, times);
        times.front().second *= run == 4 ? 2 : 1;
      },
      10);
  EXPECT_THAT(texts(".verdict"),
              ElementsAre(AllOf(StartsWith("nightly-10 against nightly-0"), HasSubstr("regression"),
                                HasSubstr(names.back()))));
  EXPECT_THAT(map_elements(".verdict li", is_in_view), ElementsAre("true"));
  EXPECT_EQ(column("runs").at(0), "nightly-4");
  EXPECT_EQ(column("ratios").at(0), names.back());
  EXPECT_EQ(column("ratios").at(1), names.front());
  EXPECT_THAT(column("ratios", 2).at(0), HasSubstr("slower"));

  // A shell's * puts 10 before 2, but the dates tell which is the newest.
  open(fmt::format("{0}-0.json {0}-10.json {0}-4.json", path("runs/nightly")));
  EXPECT_THAT(texts(".verdict"), ElementsAre(StartsWith("nightly-10 against")));
  open(fmt::format("{0}-0.json {0}-4.json {0}-9.json", path("runs/nightly")));
  EXPECT_THAT(texts(".verdict"), ElementsAre(AllOf(StartsWith("nightly-4 against"),
                                                   HasSubstr("The newest run is nightly-9"))));
}

TEST_P(Page, AHistoryNamesItsChangedCaseFirstAndNoiseLooksSmall) {
  const Words names = long_names(8);
  open_runs(30, names, [](int run, Times& times) { times[5].second *= run >= 20 ? 1.4 : 1; });
  EXPECT_THAT(texts(".verdict li"),
              ElementsAre(AllOf(HasSubstr("% at run 20"), HasSubstr(names[5]))));
  EXPECT_THAT(column("events"), ElementsAre(names[5]));
  EXPECT_EQ(column("history").at(0), names[5]);
  const Words heights = map_elements(".sparkline polyline", "each.getBBox().height");
  ASSERT_EQ(heights.size(), names.size());
  EXPECT_GT(std::stod(heights[0]), 14);
  for (const std::string& height : std::span(heights).subspan(1)) EXPECT_LT(std::stod(height), 4);
}

TEST_P(Page, ALongHistoryNamesARegressionInItsNewestRun) {
  const Words names = long_names(8);
  open_runs(30, names, [](int run, Times& times) {
    slower_in(29)(run, times);
    times.front().second *= run >= 24 ? 2 : 1;
  });
  EXPECT_THAT(texts(".verdict.slower li"),
              ElementsAre(AllOf(HasSubstr("% in the newest run"), HasSubstr(names.back()))));
  EXPECT_THAT(column("events"), ElementsAre(names.back(), names.front()));
  EXPECT_EQ(column("history").at(0), names.back());
}

TEST_P(Page, TheAddressKeepsTheTabTheFilterTheRunAndTheOrder) {
  open_runs(3, {"a&b=c+d/1", "a&b=c+d/2", "other"}, slower_in(2), 10);
  click("nav button:last-child");
  filter("a&b=c+d /");
  focus("#run");
  browser().press(up_key);
  wait_until("location.hash.includes('run=')");
  click("[data-table=cases] th:first-child button");
  click("[data-table=cases] th:first-child button");
  const auto expect_the_same = [] {
    EXPECT_THAT(texts("[aria-pressed=true]"), ElementsAre("One run"));
    EXPECT_THAT(map_elements("#run, #filter", "each.value"), ElementsAre("nightly-1", "a&b=c+d /"));
    EXPECT_THAT(column("cases"), ElementsAre("a&b=c+d/2", "a&b=c+d/1"));
  };
  browser().reload();
  expect_the_same();
  click("nav button:first-child");
  browser().evaluate("history.back()");
  wait_until("document.querySelector('[data-table=cases]') !== null");
  expect_the_same();
  browser().open(browser().evaluate("location.href").text());
  expect_the_same();
}

TEST_P(Page, WhatComesFromTheAddressStaysText) {
  open_runs(3, {"a"}, slower_in(2), 10);
  open(path("runs"), "#history");
  EXPECT_THAT(texts("[aria-pressed=true]"), ElementsAre("History"));
  const std::string markup = "%3Cimg%20id=evil%20src=x%3E(%5B%5C";
  open(path("runs"), fmt::format("#{0}?filter={0}&run={0}&sort.ratios={0}&__proto__=%E0%", markup));
  EXPECT_THAT(texts("[aria-pressed=true]"), ElementsAre("Comparison"));
  EXPECT_THAT(map_elements("#filter", "each.value"), ElementsAre(R"(<img id=evil src=x>([\)"));
  EXPECT_THAT(texts("main").at(0), HasSubstr("Nothing matches the filter"));
  EXPECT_THAT(texts("#evil"), ElementsAre());
}

TEST_P(Page, TheFilterMatchesWholeNumbers) {
  open_runs(
      1,
      {"s/classes:2", "s/classes:21", "s/classes:2x8", "s/classes:2.5", "s/subclasses:2", "t/12"},
      [](int, Times&) {});
  filter("classes:2");
  EXPECT_THAT(column("cases"), ElementsAre("s/classes:2"));
  filter("CLASSES:2*");
  EXPECT_THAT(column("cases"),
              ElementsAre("s/classes:2", "s/classes:21", "s/classes:2x8", "s/classes:2.5"));
  filter("2 t");
  EXPECT_THAT(column("cases"), ElementsAre());
  filter("lass 21");
  EXPECT_THAT(column("cases"), ElementsAre("s/classes:21"));
}

TEST_P(Page, AnyNodesRunCanBeShown) {
  open_fleet();
  click("nav button:last-child");
  EXPECT_EQ(texts("#run option").size(), 12);
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("node03: 30 cases timed"));
  EXPECT_THAT(column("cases", 2), Each(ContainsRegex("^1.[23].* ms")));
  click("nav button:first-child");
  filter("node07");
  click(".opens");
  click(".detail > td > button");
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("node07: 30 cases timed"));
  EXPECT_THAT(column("cases", 2), AllOf(testing::SizeIs(30), Each(ContainsRegex("^(9|1 |1.0)"))));

  open(fmt::format("{0} {0} --by host", path("nodes")), "#runs?run=node05,+before");
  EXPECT_EQ(texts("#run option").size(), 24);
  EXPECT_THAT(texts(".verdict strong"), ElementsAre("node05, before: 30 cases timed"));
}

}  // namespace
}  // namespace kerngauge::test
