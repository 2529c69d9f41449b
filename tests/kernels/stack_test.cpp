// The readers of images and volumes.
#include "kernels/arrays/stack.hpp"

#include <png.h>
#include <tiffio.h>

#include "devices/random.hpp"
#include "tests/helpers/arrays.hpp"

namespace kerngauge::test {
namespace {

using U16 = std::uint16_t;
constexpr std::uint32_t page_width = 21, page_height = 18;
constexpr std::size_t page_pixels = std::size_t{page_width} * page_height;

U16 voxel(std::size_t page, std::size_t sample, std::size_t pixel) {
  return static_cast<U16>(random_bits((page * 4) + sample, pixel));
}

std::vector<U16> pages_of(const std::vector<std::size_t>& pages, std::size_t sample = 0) {
  std::vector<U16> voxels;
  for (const std::size_t page : pages) {
    for (std::size_t i = 0; i < page_pixels; ++i) voxels.push_back(voxel(page, sample, i));
  }
  return voxels;
}

struct Saving {
  const char* mode = "wl";
  int compression = COMPRESSION_NONE;
  bool tiles = false, planes = false;
  std::size_t pages = 3;
  U16 samples = 1, kind = SAMPLEFORMAT_UINT;
  std::string description;
};

void write_pixels(TIFF* tiff, const Saving& how, std::size_t page, U16 plane) {
  const std::uint32_t columns = how.tiles ? 16 : page_width, rows = how.tiles ? 16 : 1;
  const std::size_t together = how.planes ? 1 : how.samples;
  for (std::uint32_t top = 0; top < page_height; top += rows) {
    for (std::uint32_t left = 0; left < page_width; left += columns) {
      std::vector<U16> block(together * columns * rows);
      for (std::size_t i = 0; i < block.size(); ++i) {
        const std::size_t x = left + (i / together % columns), y = top + (i / together / columns);
        block[i] = voxel(page, plane + (i % together), (y * page_width) + x);
      }
      ASSERT_GT(how.tiles ? TIFFWriteTile(tiff, block.data(), left, top, 0, plane)
                          : TIFFWriteScanline(tiff, block.data(), top, plane),
                0);
    }
  }
}

class Stack : public InFolder {
 protected:
  /// A file is opened once in a process, so each needs a name of its own.
  std::string fresh(std::string_view content = "") {
    return write(std::to_string(files_++), content);
  }

  std::string tiff(const Saving& how) {
    const std::string file = fresh();
    TIFF* const out = TIFFOpen(file.c_str(), how.mode);
    for (std::size_t page = 0; page < how.pages; ++page) {
      TIFFSetField(out, TIFFTAG_IMAGEWIDTH, page_width);
      TIFFSetField(out, TIFFTAG_IMAGELENGTH, page_height);
      TIFFSetField(out, TIFFTAG_BITSPERSAMPLE, 16);
      TIFFSetField(out, TIFFTAG_SAMPLEFORMAT, how.kind);
      TIFFSetField(out, TIFFTAG_SAMPLESPERPIXEL, how.samples);
      TIFFSetField(out, TIFFTAG_PHOTOMETRIC,
                   how.samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
      TIFFSetField(out, TIFFTAG_PLANARCONFIG,
                   how.planes ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
      TIFFSetField(out, TIFFTAG_COMPRESSION, how.compression);
      TIFFSetField(out, how.tiles ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, how.tiles ? 16 : 5);
      if (how.tiles) TIFFSetField(out, TIFFTAG_TILEWIDTH, 16);
      if (page == 0 && !how.description.empty())
        TIFFSetField(out, TIFFTAG_IMAGEDESCRIPTION, how.description.c_str());
      const U16 planes = how.planes ? how.samples : 1;
      for (U16 plane = 0; plane < planes; ++plane) write_pixels(out, how, page, plane);
      TIFFWriteDirectory(out);
    }
    TIFFClose(out);
    return file;
  }

  /// As ImageJ saves past 4 GiB: big-endian, with one directory and then all the pixels.
  static std::string contiguous(std::size_t pages) {
    const auto big = [](std::size_t value, int bytes) {
      std::string text;
      while (bytes-- > 0) text += static_cast<char>(value >> (8 * bytes));
      return text;
    };
    const std::string description =
        fmt::format("ImageJ=1.53t\nimages={0}\nslices={0}\n", pages) + '\0';
    constexpr std::size_t after_directory = 8 + 2 + (8 * 12) + 4;
    std::string file = "MM" + big(42, 2) + big(8, 4) + big(8, 2);
    const auto tag = [&](std::size_t id, std::size_t value, std::size_t type = TIFF_LONG,
                         std::size_t count = 1) {
      file += big(id, 2) + big(type, 2) + big(count, 4) + big(value, 4);
    };
    tag(TIFFTAG_IMAGEWIDTH, page_width);
    tag(TIFFTAG_IMAGELENGTH, page_height);
    tag(TIFFTAG_BITSPERSAMPLE, 16);
    tag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    tag(TIFFTAG_IMAGEDESCRIPTION, after_directory, TIFF_ASCII, description.size());
    tag(TIFFTAG_STRIPOFFSETS, after_directory + description.size());
    tag(TIFFTAG_ROWSPERSTRIP, page_height);
    tag(TIFFTAG_STRIPBYTECOUNTS, 2 * page_pixels);
    file += big(0, 4) + description;
    for (std::size_t i = 0; i < pages * page_pixels; ++i)
      file += big(voxel(i / page_pixels, 0, i % page_pixels), 2);
    return file;
  }

  static std::vector<U16> read(const std::string& file, std::size_t channel = 0,
                               std::size_t frame = 0) {
    const arrays::Source source{file, channel, frame};
    arrays::check_stack(source);
    const auto voxels = arrays::read_stack<U16>(
        source, arrays::inspect_stack(file).slice_bytes() / 2 * arrays::inspect_stack(file).depth);
    return {voxels.begin(), voxels.end()};
  }

  static std::string refusal(const std::string& file, std::size_t channel = 0,
                             std::size_t frame = 0) {
    try {
      arrays::check_stack({file, channel, frame});
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "accepted";
  }

 private:
  int files_ = 0;
};

TEST_F(Stack, EveryWayOfSavingATiffGivesTheSameVoxels) {
  for (const char* mode : {"wl", "wb", "wl8", "wb8"}) {
    for (const int compression :
         {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_PACKBITS, COMPRESSION_ADOBE_DEFLATE}) {
      for (const bool tiles : {false, true}) {
        EXPECT_EQ(read(tiff({mode, compression, tiles})), pages_of({0, 1, 2}))
            << mode << compression << tiles;
      }
    }
  }
  EXPECT_EQ(read(fresh(contiguous(3))), pages_of({0, 1, 2}));
}

TEST_F(Stack, ColourNeedsAChannel) {
  for (const bool tiles : {false, true}) {
    for (const bool planes : {false, true}) {
      const std::string file =
          tiff({.compression = COMPRESSION_LZW, .tiles = tiles, .planes = planes, .samples = 3});
      EXPECT_THAT(refusal(file),
                  HasSubstr("3 channels, which are not z slices; choose with --set channel=N"));
      EXPECT_THAT(refusal(file, 4), HasSubstr("no channel 4"));
      EXPECT_EQ(read(file, 2), pages_of({0, 1, 2}, 1));
    }
  }
}

TEST_F(Stack, HyperstacksNeedAChannelAndAFrame) {
  const auto with = [&](const char* description) {
    return tiff({.pages = 12, .description = description});
  };
  const std::string imagej = with("ImageJ=1.53t\nimages=12\nchannels=2\nslices=3\nframes=2\n");
  EXPECT_THAT(refusal(imagej), HasSubstr("--set channel=N and --set frame=N"));
  EXPECT_THAT(refusal(imagej, 1), AllOf(HasSubstr("--set frame=N"), Not(HasSubstr("channel"))));
  EXPECT_EQ(read(imagej, 2, 2), pages_of({7, 9, 11}));
  EXPECT_EQ(read(with(R"(<Pixels DimensionOrder="XYZCT" SizeC="2" SizeT="2" SizeZ="3">)"), 2, 1),
            pages_of({3, 4, 5}));
  EXPECT_EQ(read(with(R"({"shape": [3, 4, 18, 21], "axes": "CZYX"})"), 3),
            pages_of({8, 9, 10, 11}));
  EXPECT_EQ(read(with(R"({"axes":"ZTYX","shape":[3,4,18,21,1]})"), 0, 2), pages_of({1, 5, 9}));
  EXPECT_EQ(read(with(R"({"shape": [12, 18, 21]})")).size(), 12 * page_pixels);
  EXPECT_THAT(refusal(with(R"({"shape": [3, 4, 18, 21]})")), HasSubstr("does not say which is z"));
  EXPECT_THAT(refusal(with("ImageJ=1.53t\nimages=13\n")),
              HasSubstr("has 13 pages, but the file has 12"));
  EXPECT_THAT(refusal(with("ImageJ=1.53t\nimages=12\nchannels=5\n")), HasSubstr("5 channels"));
  EXPECT_THAT(kerngauge("list ^mean3d --set channel=1,2 --set frame=2 --input " + imagej).out,
              HasSubstr("/size:21x18x3/radius:3/shape:box/channel:2/frame:2/"));
}

TEST_F(Stack, AFileCutAnywhereIsRefused) {
  for (const std::string& whole :
       {read_file(tiff({.pages = 2})), read_file(tiff({"wb8", COMPRESSION_LZW, true, false, 2})),
        contiguous(2), npy_of({2, page_height, page_width}, pages_of({0, 1}))}) {
    for (std::size_t length = 0; length < whole.size();
         length += length < 200 || length + 200 > whole.size() ? 1 : 3) {
      const std::string file = fresh(whole.substr(0, length));
      ASSERT_THAT(refusal(file), HasSubstr(length < 8 ? file : "cut short")) << length;
      fs::remove(file);
    }
    EXPECT_TRUE(
        refused(kerngauge("run ^mean3d --input " + fresh(whole.substr(0, 900))), "cut short"));
  }
}

TEST_F(Stack, DamagedPixelsAndOtherTypesAreRefused) {
  std::string damaged = read_file(tiff({.compression = COMPRESSION_ADOBE_DEFLATE}));
  damaged.replace(8, 20, 20, '\xFF');
  EXPECT_TRUE(refused(kerngauge("run ^mean3d --input " + fresh(damaged)), "damaged"));
  EXPECT_THAT(refusal(tiff({.kind = SAMPLEFORMAT_INT})), HasSubstr("its type is i16"));
  EXPECT_THAT(refusal(fresh(npy_of<double>({1}, {1}))), HasSubstr("its type is f64"));
  EXPECT_THAT(refusal(fresh(npy_of<float>({0, 3}, {}))), HasSubstr("empty"));
  EXPECT_THAT(refusal(fresh(npy_of({2, 2, 2, 2}, std::vector<float>(16)))),
              HasSubstr("save one volume"));
  EXPECT_THAT(refusal(fresh(npy_of<float>({1UL << 40U, 1UL << 40U}, {1}))), HasSubstr("cut short"));
  EXPECT_THAT(refusal(fresh("x,y\n1,2\n")), HasSubstr("not a TIFF"));
  EXPECT_THAT(refusal(path("none")), HasSubstr("No such file"));
}

TEST_F(Stack, NpyInEitherOrderOfAxesAndOfBytes) {
  using namespace std::string_literals;
  const auto file = [&](const std::string& version, const std::string& header,
                        const std::string& data) {
    return fresh("\x93NUMPY"s + version + static_cast<char>(header.size()) +
                 std::string(version[0] == 1 ? 1 : 3, '\0') + header + data);
  };
  const std::string by_columns = "\0\1\0\4\0\2\0\5\0\3\1\0"s;
  EXPECT_THAT(read(file("\1\0"s, "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 3), }\n",
                        by_columns)),
              ElementsAre(1, 2, 3, 4, 5, 256));
  EXPECT_THAT(read(file("\2\0"s, R"({"shape":(1L,1,2,1,),"fortran_order":False,"descr":"<u2"})",
                        "\1\0\0\1"s)),
              ElementsAre(1, 256));
  EXPECT_THAT(refusal(file("\1\0"s, "{'descr': '<u2', 'shape': (2,}", "")),
              HasSubstr("header is damaged"));
  EXPECT_THAT(refusal(file("\1\0"s, "{'descr': '|O', 'fortran_order': False, 'shape': ()}", "")),
              HasSubstr("its type is '|O'"));
}

TEST_F(Stack, APictureGivesItsChannelsAsRedGreenBlue) {
  if (!has_module("images")) GTEST_SKIP() << "no OpenCV in this build";
  png_image image{.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = PNG_FORMAT_RGB};
  const std::vector<std::uint8_t> pixels{1, 2, 3, 4, 5, 6};
  ASSERT_NE(png_image_write_to_file(&image, path("a.png").c_str(), 0, pixels.data(), 0, nullptr),
            0);
  const std::string selection = "^multiply/tuned --device cpu --input ";
  EXPECT_TRUE(refused(kerngauge("verify " + selection + path("a.png")), "--set channel=N"));
  for (const auto& [name, dump] :
       outputs_of<std::uint8_t>(selection + path("a.png") + " --set channel=1", path("out"))) {
    EXPECT_THAT(dump.values, ElementsAre(1, 16));
  }
  EXPECT_TRUE(refused(kerngauge("verify " + selection + fresh("P5 9 9 255 abc")), "cut short"));
  const std::string whole = read_file(path("a.png"));
  EXPECT_TRUE(refused(kerngauge("verify " + selection + fresh(whole.substr(0, whole.size() - 1))),
                      "cut short"));
}

}  // namespace
}  // namespace kerngauge::test
