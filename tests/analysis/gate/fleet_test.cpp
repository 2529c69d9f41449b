// Simulated fleets: each node against itself, and against its peers.
#include "analysis/gate/fleet.hpp"

#include "analysis/print/verdict_wording.hpp"
#include "analysis/results/reader.hpp"
#include "tests/helpers/made_runs.hpp"

namespace kerngauge::test {
namespace {

/// Each case drifts by 1% between runs, and each repetition by 1% more.
Json node_run(Draws& draws, std::size_t node, double speed, int repetitions = 10, int cases = 6) {
  Json::Array rows;
  for (int each = 0; each < cases; ++each) {
    const double time = (each + 1) * speed * draws.factor(0.01);
    for (int i = 0; i < repetitions; ++i) {
      const Json row = made_run({{fmt::format("case{}", each), time * draws.factor(0.01)}}, 1);
      rows.push_back(row["benchmarks"].elements().front());
    }
  }
  return Json::Object{
      {"context", Json::Object{{"host_name", fmt::format("node{:02}", node)}, {"num_cpus", 8}}},
      {"benchmarks", rows}};
}

Words named(const std::vector<HostVerdict>& hosts) {
  Words names;
  for (const HostVerdict& host : hosts) {
    if (host.status != ExitStatus::done) names.push_back(host.name);
  }
  return names;
}

void add(Fleet& fleet, const Json& run) {
  fleet[run["context"]["host_name"].text()].push_back(interpret_run(run, "made"));
}

TEST(Fleet, OfFortyUnlikeNodesOnlyTheOneThatSlowedIsNamed) {
  constexpr unsigned trials = 20;
  for (const int repetitions : {3, 10}) {
    unsigned right = 0;
    for (unsigned seed = 0; seed < trials; ++seed) {
      Draws draws(seed);
      Fleet before, after;
      const std::size_t slowed = draws.below(40);
      for (std::size_t node = 0; node < 40; ++node) {
        const double speed = draws.factor(0.1);
        add(before, node_run(draws, node, speed, repetitions));
        add(after, node_run(draws, node, speed * (node == slowed ? 1.08 : 1), repetitions));
      }
      if (named(compare_fleets(before, after, {}).hosts) == Words{fmt::format("node{:02}", slowed)})
        ++right;
    }
    EXPECT_EQ(right, trials) << repetitions << " repetitions";
  }
}

TEST(Fleet, NamesTheNodesThatAreSlowerThanTheirPeers) {
  for (const std::size_t size : {4U, 40U}) {
    Draws draws(1);
    Fleet fleet;
    for (std::size_t node = 0; node < size; ++node)
      add(fleet, node_run(draws, node, node % 20 == 2 ? 1.3 : 1));
    Json other_hardware = node_run(draws, 99, 5);
    other_hardware.set("context", Json::Object{{"host_name", "small"}, {"num_cpus", 2}});
    add(fleet, other_hardware);
    EXPECT_THAT(named(compare_with_peers(fleet, {})),
                testing::UnorderedElementsAreArray(size == 4 ? Words{"node02"}
                                                             : Words{"node02", "node22"}));
  }
}

TEST(Fleet, TellsWhatANodeHasThatItsPeersHaveNot) {
  Draws draws(1);
  Fleet fleet;
  for (std::size_t node = 0; node < 6; ++node) {
    add(fleet, node_run(draws, node, node == 2 ? 1.3 : 1));
    RunContext& context = fleet.rbegin()->second.back().context;
    context.set("driver", node == 2 || node == 5 ? "575" : "580");
    if (node == 5) context.set("num_cpus", 2);
  }
  const std::vector<HostVerdict> hosts = compare_with_peers(fleet, {});
  EXPECT_THAT(remark_among_peers(hosts.front()),
              testing::EndsWith("; its driver is 575, and that of most peers 580"));
  for (const HostVerdict& host : hosts)
    EXPECT_EQ(host.differences.size(),
              (host.name == "node02" ? 1 : 0) + (host.name == "node05" ? 2 : 0))
        << host.name;
}

TEST(Fleet, PairsANodeThatGainedOrLostItsDomainWhereThatIsClear) {
  const auto fleet_of = [](const Words& names) {
    Fleet fleet;
    for (const std::string& name : names) {
      Json run = made_run({{"a", 1}});
      run.set("context", Json::Object{{"host_name", name}});
      add(fleet, run);
    }
    return fleet;
  };
  const Comparison comparison =
      compare_fleets(fleet_of({"a", "b.lab", "c", "d.east", "e", "e.lab"}),
                     fleet_of({"a.lab", "b", "c.east", "c.west", "d.west", "e"}), {});
  Words unpaired;
  for (const HostVerdict& host : comparison.hosts) {
    if (host.cases.empty()) unpaired.push_back(host.name + ':' + host.verdict);
  }
  EXPECT_THAT(unpaired, ElementsAre("c:missing", "d.east:missing", "e.lab:missing", "c.east:new",
                                    "c.west:new", "d.west:new"));
  EXPECT_TRUE(comparison.differences.empty());
}

TEST(Fleet, AFewNodesWithFewRoundsShowWhatTheyShare) {
  Draws draws(1);
  Fleet before, after;
  for (std::size_t node = 0; node < 5; ++node) {
    add(before, node_run(draws, node, 1, 3));
    add(after, node_run(draws, node, 1.3, 3));
    before.rbegin()->second.back().context.set("library_version", "v1");
    after.rbegin()->second.back().context.set("library_version", node == 2 ? "v1" : "v2");
  }
  const Comparison comparison = compare_fleets(before, after, {});
  EXPECT_EQ(comparison.verdict(), "regression");
  EXPECT_THAT(comparison.warnings,
              ElementsAre("library_version is unchanged on 1 of 5 nodes: node02"));
  EXPECT_TRUE(comparison.hosts.front().is_named(0.05));
}

class ByHost : public InFolder {
 protected:
  void add_node(const std::string& folder, std::size_t node, double speed, int cases = 6) {
    write(fmt::format("{}/{}.json", folder, node),
          node_run(draws_, node, speed, 10, cases).compact());
  }
  Outcome compare(const std::string& options) {
    return kerngauge(
        fmt::format("compare --by host {} {} {}", path("before"), path("after"), options));
  }
  static std::string outcomes(const Json& verdict) {
    Words all;
    for (const Json& host : verdict["hosts"].elements()) {
      if (host["verdict"].text() != "pass")
        all.push_back(host["name"].text() + ':' + host["verdict"].text());
    }
    return fmt::format("{}", fmt::join(all, " "));
  }

 private:
  Draws draws_{7};
};

TEST_F(ByHost, GivesAVerdictForEachNodeAndForTheFleet) {
  for (std::size_t node = 0; node < 12; ++node) {
    add_node("before", node, 1 + static_cast<double>(node));
    add_node("after", node, (1 + static_cast<double>(node)) * (node == 5 ? 1.2 : 1));
  }
  const Outcome outcome = compare(fmt::format("--json {} --junit {} --markdown {}", path("v.json"),
                                              path("v.xml"), path("v.md")));
  EXPECT_EQ(outcome.status, 1) << outcome;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("node05"), Not(HasSubstr("node04")),
                                 HasSubstr("12 nodes: 11 pass, 1 regression")));
  EXPECT_THAT(outcome.lines().back(),
              AllOf(HasSubstr("12 nodes: 1 regression"), Not(HasSubstr("pass"))));
  const Json verdict = read_json("v.json");
  EXPECT_EQ(verdict["hosts"].elements().size(), 12);
  EXPECT_EQ(outcomes(verdict), "node05:regression");
  EXPECT_EQ(verdict["fleet"].text(), "pass");
  EXPECT_THAT(read_file(path("v.xml")), HasSubstr(R"(name="node node05"><failure)"));
  EXPECT_THAT(read_file(path("v.md")), HasSubstr("Node `node05`: **regression**"));

  for (std::size_t node = 0; node < 12; ++node)
    add_node("after", node, (1 + static_cast<double>(node)) * 1.1);
  EXPECT_EQ(compare("--json -").json()["fleet"].text(), "regression");
  EXPECT_EQ(compare("--policy " +
                    write("p.json",
                          R"({"version": 1, "rules": [{"match": "case", "threshold": "30%"}]})"))
                .status,
            0);
}

TEST(Fleet, ANodeThatIsSlowerThroughoutIsNoPassAmongFew) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Draws draws(seed);
    Fleet before, same, after;
    for (std::size_t node = 0; node < 4; ++node) {
      add(before, node_run(draws, node, 1, 3));
      add(same, node_run(draws, node, 1, 3));
      add(after, node_run(draws, node, node == 2 ? 1.3 : 1, 3));
    }
    EXPECT_EQ(compare_fleets(before, same, {}).status(), ExitStatus::done);
    const Comparison comparison = compare_fleets(before, after, {});
    EXPECT_NE(comparison.status(), ExitStatus::done);
    EXPECT_THAT(named(comparison.hosts), ElementsAre("node02"));
  }
}

TEST_F(ByHost, SaysWhenTheNodesShareOneName) {
  const auto all_called = [&](const char* name) {
    for (const char* file : {"before/1", "before/2", "after/1", "after/2"})
      write(file + std::string(".json"),
            made_run({{"a", 1}}, 10, Json::Object{{"host_name", name}}).compact());
    return compare("");
  };
  EXPECT_TRUE(refused(all_called("localhost"), "have the host_name 'localhost'"));
  EXPECT_THAT(all_called("runner").err, HasSubstr("count as one node"));
}

TEST_F(ByHost, NamesMissingNodesAndMissingCases) {
  for (const std::size_t node : {0U, 1U, 2U}) add_node("before", node, 1);
  add_node("after", 0, 1);
  add_node("after", 2, 1, 5);
  add_node("after", 3, 1);
  const Outcome outcome = compare("--json -");
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_EQ(outcomes(outcome.json()), "node02:failed node01:missing node03:new");
  write("after/nameless.json", made_run({{"a", 1}}).compact());
  EXPECT_TRUE(refused(compare(""), "nameless.json has no host_name"));
}

}  // namespace
}  // namespace kerngauge::test
