// A comment that names an issue is a public report of that fault.
#include <numeric>

#include "devices/random.hpp"
#include "kernels/mean3d/pyramid.hpp"
#include "kernels/mean3d/sums.hpp"
#include "kernels/mean3d/window.hpp"
#include "tests/helpers/arrays.hpp"
#include "tests/helpers/devices.hpp"

namespace kerngauge::test {
namespace {

using mean3d::U16;
using mean3d::U8;
using Mean3d = InFolder;

constexpr const char* every_type = " --set dtype=u8,u16,f32";

/// Sizes of 1, and three unequal ones: clEsperanto/CLIc#86.
std::string seeded_sizes(std::uint64_t seed, int count, std::uint64_t most) {
  std::string text = " --set size=1x1x1,1x9x2,11x1x1,3x2x23";
  for (std::uint64_t i = 0; std::cmp_less(i, count); ++i) {
    const auto pick = [&](std::uint64_t axis, std::uint64_t limit) {
      return random_bits(seed + axis, i) % limit;
    };
    text += fmt::format(",{}x{}x{}", (3 * pick(0, most)) + 1, (3 * pick(1, 12)) + 2,
                        (3 * pick(2, 5)) + 3);
  }
  return text;
}

TEST_F(Mean3d, EverySimdTarget) {
  std::uint64_t seed = 0;
  for (const std::string& target : simd_targets()) {
    expect_verified("^mean3d --device cpu --threads 1,3 --set radius=0,1,3,2x0x5,0x7x1" +
                        seeded_sizes(seed += 3, 3, 50) + " --set size=64x9x5" + every_type,
                    "KERNGAUGE_SIMD=" + target);
  }
}

TEST_F(Mean3d, SeveralBandsAndRadiiBeyondNarrowSumsAndTheVolume) {
  expect_verified(
      std::string("^mean3d/(tuned|opencv) --device cpu --threads 1,5 --set size=1021x150x9") +
          every_type,
      "", has_module("opencv") ? Words{"mean3d/opencv"} : Words{});
  expect_verified(std::string("^mean3d --device cpu --threads 2 --set size=9x5x34,1x2x1 --set "
                              "radius=15,16,101,1000,1000x0x2") +
                  every_type);
}

TEST_P(Accelerator, Mean3dAtAwkwardSizes) {
  // OpenCL compiles for each radius, which takes PoCL a second or two.
  const bool is_gpu = device(GetParam() + ":0")["kind"].text() == "gpu";
  expect_verified("^mean3d" + on_device() + seeded_sizes(7, is_gpu ? 6 : 1, 100) + every_type +
                  (is_gpu ? " --set radius=0,1,2,3,4,5,6,7,8,9,10,11,2x0x3,7x5x1,1x10x9" : ""));
  expect_verified("^mean3d" + on_device() + " --set size=11x5x3 --set radius=11,1000" + every_type);
  expect_verified("^mean3d/tuned" + on_device() +
                  " --set size=141x37x29,3x1x2 --set radius=0,9x2x4");
  // Two passes, and a pass for each axis, whose last one stores single bytes.
  expect_verified("^mean3d/tuned" + on_device() +
                  " --set shape=box --set dtype=u8 --set size=141x37x29 --set radius=32,200x0x1");
}

TEST_P(Accelerator, Mean3dInSlabsIsMean3dOfTheWhole) {
  const std::string problem =
      "^mean3d/tuned" + on_device() + " --set dtype=u16 --set size=101x60x130 --set radius=1x1x2";
  expect_verified(problem, "KERNGAUGE_GPU_MEBIBYTES=1");
  const std::string briefly = " --set shape=box --rounds 1 --min-time 0.001";
  EXPECT_THAT(kerngauge("run " + problem + briefly, "KERNGAUGE_GPU_MEBIBYTES=1").out,
              HasSubstr("in slabs"));
  EXPECT_TRUE(refused(kerngauge("list ^mean3d/tuned --set size=512x512x20" + on_device(),
                                "KERNGAUGE_GPU_MEBIBYTES=1"),
                      "but KERNGAUGE_GPU_MEBIBYTES allows 1"));
  EXPECT_TRUE(refused(kerngauge("list " + problem, "KERNGAUGE_GPU_MEBIBYTES=1G"),
                      "KERNGAUGE_GPU_MEBIBYTES must be a whole number"));
}

template <class T>
void expect_constant(T value, const std::string& file, const std::string& more,
                     const fs::path& folder) {
  write_file(file, npy_of({3, 4, 9}, std::vector<T>(108, value)));
  for (const auto& [name, dump] :
       outputs_of<T>(fmt::format("^mean3d --threads 1 --input {}{}", file, more), folder)) {
    EXPECT_THAT(dump.values, testing::Each(value)) << name;
  }
}

// scipy/scipy#6930 and cupy/cupy#8401
TEST_F(Mean3d, OnesStayOnes) {
  expect_constant<U16>(1, path("u16.npy"), "", path("out"));
  expect_constant<float>(1, path("f32.npy"), " --set radius=3,1000", path("out"));
}

TEST_F(Mean3d, TheLargestValuesNeverOverflow) {
  // The widest windows with narrow sums, the narrowest with wide ones, and the widest of all.
  expect_constant<U8>(255, path("u8.npy"), " --set radius=3,101,102,1000", path("out"));
  expect_constant<U16>(65535, path("u16.npy"), " --set radius=3,15,16,1000", path("out"));
  const std::string large =
      write("large.npy", npy_of({45, 45, 45}, std::vector<U16>(91125, 65535)));
  expect_verified(
      "^mean3d/tuned --device cpu --threads max --set shape=ellipsoid --set radius=15 --input " +
      large);
  for (const float largest :
       {std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()}) {
    expect_verified("^mean3d --set radius=3,15,1000 --input " +
                    write("f32.npy", npy_of({8, 7, 9}, std::vector(504, largest))));
  }
}

// scipy/scipy#7818
TEST_F(Mean3d, ANanOrAnInfinitySpoilsOnlyItsWindows) {
  std::vector<float> voxels(20UL * 21 * 40, 2);
  voxels[(((5 * 21) + 6) * 40) + 7] = std::nanf("");
  voxels[(((14 * 21) + 13) * 40) + 30] = std::numeric_limits<float>::infinity();
  const std::string file = write("in.npy", npy_of({20, 21, 40}, voxels));
  for (const auto& [name, dump] : outputs_of<float>("^mean3d --input " + file, path("out"))) {
    const int window = name.find("box") != std::string::npos ? 343 : 123;
    EXPECT_EQ(std::ranges::count_if(dump.values, [](float v) { return std::isnan(v); }), window)
        << name;
    EXPECT_EQ(std::ranges::count_if(dump.values, [](float v) { return std::isinf(v); }), window)
        << name;
    EXPECT_EQ(std::ranges::count(dump.values, 2), std::ssize(voxels) - (2L * window)) << name;
  }
}

TEST_F(Mean3d, AHugeFloatLeavesNothingBehindItsWindows) {
  std::vector<float> voxels(12UL * 13 * 14, 0.1F);
  voxels[200] = 1e30F;
  expect_verified("^mean3d --device cpu --input " + write("in.npy", npy_of({12, 13, 14}, voxels)));
}

TEST_F(Mean3d, TheTwoShapesByHand) {
  const std::string file = write("in.npy", npy_of<U8>({1, 2, 3}, {0, 1, 8, 9, 4, 2}));
  for (const auto& [name, dump] :
       outputs_of<U8>("^mean3d --device cpu --set radius=1x1x0 --input " + file, path("out"))) {
    const bool box = name.find("box") != std::string::npos;
    EXPECT_EQ(dump.values,
              (box ? std::vector<U8>{2, 3, 4, 5, 4, 3} : std::vector<U8>{3, 3, 4, 4, 4, 5}))
        << name;
    EXPECT_THAT(dump.shape, ElementsAre(1, 2, 3));
  }
}

TEST(Divider, IsExactOnBothSidesOfEveryQuotient) {
  for (std::uint32_t count = 1; count <= 32768; count += count < 400 ? 1 : 61) {
    for (const bool rounds : {false, true}) {
      const auto divide = mean3d::Divider<U16>::by(count, rounds);
      for (const std::uint32_t quotient : {1U, 2U, 40001U, 65534U, 65535U}) {
        const std::uint32_t least = (quotient * count) - (rounds ? count / 2 : 0);
        ASSERT_EQ(divide(least), quotient) << count;
        ASSERT_EQ(divide(least - 1), quotient - 1) << count;
      }
    }
  }
}

TEST(Multiplier, TruncatesExactlyUpToTheLargestSum) {
  for (std::uint64_t count = 3; count < 32768; count += count < 400 ? 2 : 62) {
    const auto [factor, shift] = mean3d::Multiplier::truncating(count, count * 65535);
    for (const std::uint64_t quotient : {1U, 2U, 40001U, 65535U}) {
      ASSERT_EQ(quotient * count * factor >> shift, quotient) << count;
      ASSERT_EQ(((quotient * count) - 1) * factor >> shift, quotient - 1) << count;
    }
  }
}

TEST(Pyramid, SumsEachWindowFromAFewBlocks) {
  for (const int length : {1, 7, 9, 33, 61, 257, 2001}) {
    mean3d::Pyramid pyramid(length);
    std::map<int, std::uint64_t> slots;
    const auto term = [](int position) {
      return random_bits(1, static_cast<std::uint64_t>(position));
    };
    pyramid.restart(-5);
    for (int first = -5; first < 3 * length; ++first) {
      pyramid.cover(first, first + length);
      for (const auto& [slot, has_positions, parts] : pyramid.new_blocks()) {
        std::uint64_t block = 0;
        for (const int part : parts) block += has_positions ? term(part) : slots.at(part);
        ASSERT_LT(slot, pyramid.slots());
        slots[slot] = block;
      }
      std::uint64_t sum = 0, expected = 0;
      for (const int position : pyramid.sum().positions) sum += term(position);
      for (const int slot : pyramid.sum().slots) sum += slots.at(slot);
      for (int position = first; position < first + length; ++position) expected += term(position);
      ASSERT_EQ(sum, expected) << length << " from " << first;
      ASSERT_LE(pyramid.sum().positions.size() + pyramid.sum().slots.size(), 32) << length;
    }
  }
}

// The figures are of ImageJ 1.53t's Mean 3D on the same seeded volume. At radius 23 its rounding
// leaves out voxels that exact arithmetic has.
TEST_F(Mean3d, TheEllipsoidIsImageJsAtOtherRadii) {
  for (const auto& [radius, weighted_sum] :
       {std::pair("4x2x1", 4295476889316UL), {"5x0x3", 4291155218897UL}, {"23", 4286540105868UL}}) {
    for (const auto& [name, dump] :
         outputs_of<U16>(fmt::format("^mean3d/tuned --device cpu --threads 1 --set size=27x25x24 "
                                     "--set shape=ellipsoid --set radius={}",
                                     radius),
                         path("out"))) {
      std::uint64_t sum = 0;
      for (std::size_t i = 0; i < dump.values.size(); ++i) sum += (i + 1) * dump.values[i];
      EXPECT_EQ(sum, weighted_sum) << name;
    }
  }
}

TEST_F(Mean3d, PublicStacksGiveTheirKnownResults) {
  const fs::path folder = public_file("tiff");
  if (folder.empty()) GTEST_SKIP() << no_public_files;
  const auto on = [&](const char* file, const char* shape) {
    return fmt::format("^mean3d/(tuned|separable|opencv) --threads 1 --set shape={} --input {}",
                       shape, (folder / file).string());
  };
  for (const char* file : {"mini-t1-head.tif", "mini-t1-head_lzw_pred2.tif"}) {
    for (const auto& [name, dump] : outputs_of<U16>(on(file, "box"), path("out"))) {
      EXPECT_EQ(std::accumulate(dump.values.begin(), dump.values.end(), 0L), 9050490) << name;
    }
  }
  for (const auto& [name, dump] :
       outputs_of<U8>(on("motion_correction_Drosophila_DSmanila1.tif", "box"), path("out"))) {
    EXPECT_EQ(std::accumulate(dump.values.begin(), dump.values.end(), 0L), 183856792) << name;
  }
  const auto imagej =
      arrays::read_stack<U16>({folder / "mini-t1-head_imagej_mean3d_r3.tif"}, 32768);
  for (const auto& [name, dump] :
       outputs_of<U16>(on("mini-t1-head.tif", "ellipsoid"), path("out"))) {
    EXPECT_TRUE(std::ranges::equal(dump.values, imagej)) << name;
  }
}

// clij/clij2#28 and #46
TEST_F(Mean3d, WhatDoesNotFitRunsInSlabsOrIsRefusedWithBothSizes) {
  const auto list = [](const std::string& more) {
    return kerngauge("list ^mean3d --set shape=box " + more, "POCL_MEMORY_LIMIT=1");
  };
  EXPECT_TRUE(refused(list("--device cpu --set size=65536x65536x65536"),
                      "needs 1.00 PiB, but the memory of cpu is"));
  if (!device("opencl:0")["model"].text().starts_with("pthread"))
    GTEST_SKIP() << "the rest needs PoCL";
  EXPECT_TRUE(refused(list("--device opencl:0 --set size=8192x10240x2"),
                      "but the largest buffer of opencl:0 is 256 MiB"));
  for (const char* size : {"1024x1024x96", "1024x1024x192"}) {
    EXPECT_THAT(list(std::string("--device opencl:0 --set size=") + size).out,
                AllOf(HasSubstr("/tuned/"), Not(HasSubstr("/separable/"))));
  }
}

TEST_F(Mean3d, AConvolutionOfManyMinutesRunsOnlyByName) {
  const std::string problem = " --device cpu --set size=512x512x512 --set radius=5";
  EXPECT_THAT(kerngauge("list ^mean3d" + problem).out,
              AllOf(HasSubstr("/tuned/"), Not(HasSubstr("/convolve/"))));
  EXPECT_THAT(kerngauge("list ^mean3d/convolve" + problem).out, HasSubstr("/convolve/"));
}

TEST_F(Mean3d, BadAxesAreRefused) {
  for (const char* size : {"8x8", "8x8x0", "8x8x8x8", "8x-8x8", "8", "8x8x", "9999999999x1x1"}) {
    EXPECT_TRUE(
        refused(kerngauge(std::string("list ^mean3d --set size=") + size), "size must be XxYxZ"));
  }
  for (const char* radius : {"-1", "1.5", "1x2", "1001", "1x1x1001"}) {
    EXPECT_TRUE(refused(kerngauge(std::string("list ^mean3d --set radius=") + radius),
                        "radius must be R or XxYxZ"));
  }
  EXPECT_TRUE(
      refused(kerngauge("list --set size=1073741824x1073741824x16"), "more than any memory"));
  EXPECT_THAT(kerngauge("list ^mean3d --set size=08x008x8 --set radius=00x01x2").out,
              HasSubstr("/size:8x8x8/radius:0x1x2/"));
}

}  // namespace
}  // namespace kerngauge::test
