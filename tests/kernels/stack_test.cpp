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
  std::string description, name, last_description;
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
    const std::string file = how.name.empty() ? fresh() : write(how.name, "");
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
      if (page + 1 == how.pages && !how.last_description.empty())
        TIFFSetField(out, TIFFTAG_IMAGEDESCRIPTION, how.last_description.c_str());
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

  template <class T = U16>
  static std::vector<T> read(const std::string& file, std::size_t channel = 0,
                             std::size_t frame = 0) {
    const arrays::Source source{file, channel, frame};
    arrays::check_stack(source);
    const arrays::StackLayout layout = arrays::inspect_stack(source).layout;
    const auto voxels = arrays::read_stack<T>(source, layout.slice() * layout.depth);
    return {voxels.begin(), voxels.end()};
  }

  static std::string notes(const std::string& file) {
    return kerngauge(
               "verify ^mean3d/tuned/cpu --threads 1 --set radius=0 --set shape=box --input " +
               file)
        .out;
  }

  static std::string refusal(const std::string& file, std::size_t channel = 0,
                             std::size_t frame = 0) {
    try {
      arrays::check_stack({file, channel, frame});
    } catch (const UsageError& error) {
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
  EXPECT_EQ(
      read(
          with(
              R"(<OME><Image><Pixels DimensionOrder="XYZCT" SizeC="2" SizeT="2" SizeZ="3"/></Image></OME>)"),
          2, 1),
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
  const std::string block = contiguous(2);
  for (const std::string& whole :
       {read_file(tiff({.pages = 2})), read_file(tiff({"wb8", COMPRESSION_LZW, true, false, 2})),
        block, npy_of({2, page_height, page_width}, pages_of({0, 1}))}) {
    for (std::size_t length = 8; length < whole.size();
         length += length < 200 || length + 200 > whole.size() ? 1 : 3) {
      const std::string file = fresh(whole.substr(0, length));
      // Cut just there, it is a page that was saved alone.
      const bool is_one_page = whole == block && length + (2 * page_pixels) == whole.size();
      ASSERT_THAT(refusal(file), HasSubstr(is_one_page ? "accepted" : "cut short")) << length;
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
  EXPECT_THAT(refusal(tiff({.kind = SAMPLEFORMAT_COMPLEXINT})), HasSubstr("its type is complex"));
  EXPECT_THAT(refusal(fresh("ZISRAWFILE and so on")), HasSubstr("its format is Zeiss CZI"));
  EXPECT_THAT(refusal(tiff({.description = "frameNumbers = 1"})),
              HasSubstr("its format is ScanImage"));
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
  if (!has_module("images")) GTEST_SKIP() << "this build has no OpenCV";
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

std::string sample_stack(const std::string& name) { return "tests/data/stacks/" + name; }

/// An image of that size, with what else is given inside its Pixels element.
std::string ome(const std::string& sizes, const std::string& inside) {
  return fmt::format(R"(<Image><Pixels DimensionOrder="XYZCT" {}>{}</Pixels></Image>)", sizes,
                     inside);
}

TEST_F(Stack, SamplesGiveTheVoxelsThatTifffileAndNumpyRead) {
  for (const Json expected = Json::parse(read_file(sample_stack("expected.json")));
       const Json& each : expected.elements()) {
    const std::string file = sample_stack(each["file"].text());
    const auto chosen = [&](const char* axis) {
      return static_cast<std::size_t>(each[axis].get_or(0.0));
    };
    const std::vector<float> voxels = read<float>(file, chosen("channel"), chosen("frame"));
    const arrays::StackLayout layout =
        arrays::inspect_stack({file, chosen("channel"), chosen("frame")}).layout;
    EXPECT_EQ(fmt::format("{}x{}x{} {}", layout.width, layout.height, layout.depth,
                          layout.nearest_type().name()),
              each["layout"].text())
        << file;
    EXPECT_EQ(text_digest(bytes_of(voxels)), each["digest_as_f32"].text()) << file;
  }
  EXPECT_THAT(refusal(sample_stack("two_channels.tif")), HasSubstr("2 channels and 3 frames"));
}

TEST_F(Stack, ImagejsOrderAndAPageSavedAloneAreHonoured) {
  EXPECT_EQ(read(tiff({.pages = 6,
                       .description = "ImageJ=1.53t\nimages=6\nchannels=2\nslices=3\norder=zct\n"}),
                 2),
            pages_of({3, 4, 5}));
  const std::string alone =
      tiff({.pages = 1, .description = "ImageJ=1.53t\nimages=40\nslices=40\n"});
  EXPECT_EQ(read(alone), pages_of({0}));
  EXPECT_THAT(arrays::inspect_stack({alone}).notes, ElementsAre(HasSubstr("counts 40 pages")));
}

TEST_F(Stack, ALoneAxisIsTheDepthUnlessItsChannelsAreTrueOrOneIsChosen) {
  const std::string grey =
      tiff({.description = "ImageJ=1.11a\nimages=3\nchannels=3\nmode=grayscale\n"});
  EXPECT_EQ(read(grey, 2), pages_of({1}));
  const std::string list = "list ^mean3d/tuned/cpu --input ";
  const Outcome whole = kerngauge(list + grey);
  EXPECT_THAT(whole.out, HasSubstr("size:21x18x3/"));
  EXPECT_THAT(whole.err, HasSubstr("its 3 channels are taken as slices"));
  EXPECT_THAT(kerngauge(list + grey + " --set channel=2").out, HasSubstr("size:21x18x1/"));
  EXPECT_EQ(read(tiff({.description = "ImageJ=1.53t\nimages=3\nframes=3\n"})), pages_of({0, 1, 2}));
  const std::string sizes = R"(SizeC="3" SizeT="1" SizeZ="1")";
  EXPECT_EQ(read(tiff({.description = "<OME>" + ome(sizes, "<Channel/>") + "</OME>"})),
            pages_of({0, 1, 2}));
  for (const std::string& description :
       Words{"ImageJ=1.53t\nimages=3\nchannels=3\nmode=composite\n",
             "<OME>" + ome(sizes, R"(<Channel Name="DAPI"/>)") + "</OME>"})
    EXPECT_THAT(refusal(tiff({.description = description})),
                HasSubstr("3 channels, which are not z slices"));
}

TEST_F(Stack, AnOmeSetIsReadFromAnyOfItsFilesAndNeverInPart) {
  const std::string images =
      ome(R"(SizeC="1" SizeT="1" SizeZ="3")",
          R"(<TiffData FirstZ="2" IFD="0"><UUID FileName="a.tif">a</UUID></TiffData>
         <TiffData IFD="1" PlaneCount="2"><UUID FileName="b.tif">b</UUID></TiffData>)");
  const std::string companion =
      write("set/all.companion.ome", "<ome:OME xmlns:ome='x'>" + images + "</ome:OME>");
  const std::string pointer = R"(<OME><BinaryOnly MetadataFile="all.companion.ome"/></OME>)";
  const std::string first = tiff({.pages = 1, .description = pointer, .name = "set/a.tif"});
  EXPECT_THAT(refusal(first), HasSubstr("'b.tif' is not beside it"));
  const std::string second = tiff({.description = pointer, .name = "set/b.tif"});
  for (const std::string& file : {first, second, companion, path("set")})
    EXPECT_EQ(read(file), pages_of({1, 2, 0})) << file;
  EXPECT_TRUE(
      refused(kerngauge(fmt::format("verify ^multiply/tuned/cpu --threads 1 --input {} --dump {}",
                                    first, second)),
              "is an input"));

  const auto described = [&](const std::string& xml) {
    return refusal(tiff({.description = "<OME>" + xml}));
  };
  const std::string plain = ome(R"(SizeC="1" SizeT="1" SizeZ="4")", "");
  EXPECT_THAT(described(plain + "</OME>"), HasSubstr("it lacks slice 4"));
  EXPECT_THAT(described(plain + plain + "</OME>"), HasSubstr("2 OME images"));
  EXPECT_THAT(described(plain), HasSubstr("its OME-XML is damaged"));
}

TEST_F(Stack, AFolderIsOneNumberedSequence) {
  for (const U16 z : std::array<U16, 3>{10, 9, 1})
    write(fmt::format("slices/z{}.npy", z), npy_of<U16>({1, 1}, {z}));
  write("slices/notes.txt", "no image");
  write("slices/._z1.npy", "what macOS adds");
  EXPECT_THAT(read(path("slices")), ElementsAre(1, 9, 10));
  for (const char* name : {"c1_z1", "c1_z2", "c2_z1", "c2_z2"})
    write(fmt::format("two/{}.npy", name), npy_of<U16>({1}, {1}));
  EXPECT_THAT(refusal(path("two")), HasSubstr("as c1_z1.npy and c1_z2.npy show"));
  write("unlike/1.npy", npy_of<U16>({1}, {1}));
  write("unlike/2.npy", npy_of<U16>({2}, {1, 2}));
  EXPECT_THAT(refusal(path("unlike")), HasSubstr("differ from those of 1.npy"));
}

TEST_F(Stack, AFolderOfDepthsIsNotShuffledAndAGapIsNamed) {
  const auto folder = [&](const std::string& name, const Words& files) {
    for (U16 z = 0; const std::string& file : files)
      write(fmt::format("{}/{}.npy", name, file), npy_of<U16>({1, 1}, {z++}));
    return path(name);
  };
  EXPECT_THAT(refusal(folder("depths", {"z0.0", "z0.05", "z0.1", "z0.15"})),
              HasSubstr("z0.1.npy comes before z0.05.npy if their numbers are counts"));
  EXPECT_THAT(read(folder("padded", {"z0.00", "z0.05", "z0.10"})), ElementsAre(0, 1, 2));
  EXPECT_THAT(read(folder("counts", {"run1.9", "run1.10", "run1.11"})), ElementsAre(0, 1, 2));
  EXPECT_THAT(notes(path("padded")), Not(HasSubstr("missing")));
  EXPECT_THAT(notes(folder("gap", {"z1", "z2", "z7", "z8"})),
              HasSubstr("slices may be missing, since z7.npy follows z2.npy"));
}

TEST_F(Stack, AppendedSeriesAreJoinedUnlessTheirNamesDiffer) {
  const std::string appended = tiff(
      {.description = R"({"shape": [2, 18, 21]})", .last_description = R"({"shape": [18, 21]})"});
  EXPECT_EQ(read(appended), pages_of({0, 1, 2}));
  EXPECT_THAT(notes(appended), HasSubstr("tifffile's 2 series in it are joined"));
  EXPECT_THAT(refusal(tiff({.description = R"({"shape": [2, 18, 21], "Name": "DAPI"})",
                            .last_description = R"({"shape": [18, 21], "Name": "GFP"})"})),
              HasSubstr("named 'DAPI' and 'GFP'"));
}

TEST_F(Stack, ACompressionThatLibtiffLacksIsNamed) {
  std::string bytes = read_file(tiff({.compression = COMPRESSION_LZW, .pages = 1}));
  const std::string tag = bytes_of<U16>({TIFFTAG_COMPRESSION, TIFF_SHORT, 1, 0});
  bytes.replace(bytes.find(tag) + tag.size(), 2, bytes_of<U16>({COMPRESSION_JP2000}));
  EXPECT_THAT(refusal(fresh(bytes)), HasSubstr("its compression is JPEG 2000"));
}

TEST_F(Stack, EveryNumericTypeIsConvertedWithANote) {
  EXPECT_THAT(read<float>(fresh(npy_of<std::int8_t>({2}, {-128, 127}))), ElementsAre(-128, 127));
  EXPECT_THAT(read<float>(fresh(npy_of<std::uint64_t>({1}, {1UL << 63U}))), ElementsAre(0x1p63F));
  EXPECT_THAT(read<float>(fresh(arrays::npy_header({'f', 16}, Shape{4}) +
                                bytes_of<U16>({0xC000, 1, 0x7BFF, 0xFC00}))),
              ElementsAre(-2, 0x1p-24F, 65504, -HUGE_VALF));
  const std::string file = write("in.npy", npy_of<double>({5}, {-3, 1.6, 2.5, 1e9, std::nan("")}));
  const std::string selection = "^mean3d/tuned/cpu --set radius=0 --input " + file;
  for (const auto& [name, dump] :
       outputs_of<std::uint8_t>(selection + " --set dtype=u8", path("out")))
    EXPECT_THAT(dump.values, ElementsAre(0, 2, 2, 255, 0)) << name;
  const Outcome run = kerngauge("run --rounds 1 --min-time 1e-4 --out - " + selection);
  EXPECT_THAT(run.err, HasSubstr("Note: " + file +
                                 ": its f64 values are converted to f32, which rounds them"));
  EXPECT_THAT(iteration_rows(run.json()).at(0)["notes"]["input"].text(),
              HasSubstr("converted to f32"));
}

TEST_F(Stack, AnArchiveThatIsDamagedAnywhereIsRefusedOrTheSame) {
  const std::string whole = read_file(sample_stack("arrays.npz"));
  const std::vector<float> voxels = read<float>(sample_stack("arrays.npz"));
  for (std::size_t at = 0; at < whole.size(); at += 97) {
    EXPECT_NE(refusal(fresh(whole.substr(0, at))), "accepted");
    std::string damaged = whole;
    damaged[at] ^= 1;
    if (const std::string file = fresh(damaged); refusal(file) == "accepted") {
      EXPECT_EQ(read<float>(file), voxels) << at;
    }
  }
}

TEST_F(Stack, ADumpAsTiffIsTheFilteredStackWithItsCalibration) {
  const std::string file = tiff(
      {.description =
           "<OME>" +
           ome(R"(SizeC="1" SizeT="1" SizeZ="3" PhysicalSizeX="0.25" PhysicalSizeY="0.5" PhysicalSizeZ="750" PhysicalSizeZUnit="nm")",
               "") +
           "</OME>"});
  const std::string verify = fmt::format(
      "verify ^mean3d/tuned/cpu --set radius=0x0x1 --input {} --dump {}", file, path("out.tif"));
  EXPECT_TRUE(refused(kerngauge(verify), "--dump FILE.tif takes one case"));
  ASSERT_EQ(kerngauge(verify + " --threads 1 --set shape=box").status, 0);
  const std::vector<U16> filtered = read(path("out.tif"));
  ASSERT_EQ(filtered.size(), 3 * page_pixels);
  for (std::size_t i = 0; i < page_pixels; ++i)
    ASSERT_EQ(filtered[page_pixels + i], (voxel(0, 0, i) + voxel(1, 0, i) + voxel(2, 0, i)) / 3);
  // ImageJ and tifffile read the pixels of all pages as one block.
  EXPECT_TRUE(read_file(path("out.tif")).ends_with(bytes_of<U16>(filtered)));
  const auto [x, y, z] = arrays::inspect_stack({path("out.tif")}).calibration;
  EXPECT_EQ(fmt::format("{} {}, {} {}, {} {}", x.value, x.unit, y.value, y.unit, z.value, z.unit),
            "0.25 um, 0.5 um, 750 nm");
}

}  // namespace
}  // namespace kerngauge::test
