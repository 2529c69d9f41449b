// What programs other than those of OME say about the pages of a TIFF file.
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "kernels/arrays/plane_map.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace kerngauge::arrays {
namespace {

constexpr std::uint32_t imagej_tag = 50839, micro_manager_tag = 51123, metamorph_planes_tag = 33629,
                        lsm_tag = 34412;

std::vector<std::size_t> full_pages(const TiffFile& file) {
  std::vector<std::size_t> pages;
  for (std::size_t i = 0; i < file.pages.size(); ++i) {
    if (!file.pages[i].is_thumbnail) pages.push_back(i);
  }
  if (pages.empty()) refuse(file.path, "it holds only thumbnails");
  return pages;
}

/// Gives the pages to the planes in that order. Past 4 GiB, ImageJ describes only the first page,
/// and the pixels of the others follow it. So do MetaMorph, and tifffile if it is asked to.
PlaneMap in_order(TiffFile& file, const Czt& counts, std::string_view order) {
  PlaneMap map{.counts = counts};
  if (map.planes() > 1 && file.may_have_block_of(map.planes()))
    file.extend_first_page(map.planes());
  const std::vector<std::size_t> pages = full_pages(file);
  if (pages.size() == 1 && map.planes() > 1) {
    map.notes = {fmt::format("its description counts {} pages, but it holds one", map.planes())};
    map.counts = {1, 1, 1};
  }
  if (pages.size() != map.planes()) {
    refuse(file.path, fmt::format("its description has {} pages, but the file has {}", map.planes(),
                                  pages.size()));
  }
  for (std::size_t i = 0; i < pages.size(); ++i) map.places[map.plane_at(i, order)] = {0, pages[i]};
  return map;
}

PlaneMap pages_as_slices(TiffFile& file) {
  return in_order(file, {1, full_pages(file).size(), 1}, "Z");
}

class ImageJDescription {
 public:
  explicit ImageJDescription(TiffFile& file) : file_(file) {
    std::istringstream lines(file.text(TIFFTAG_IMAGEDESCRIPTION));
    for (std::string key, value;
         std::getline(lines >> std::ws, key, '=') && std::getline(lines, value);)
      values_[key] = value.substr(0, value.find('\r'));
  }

  PlaneMap planes() {
    const std::size_t images = count("images", full_pages(file_).size());
    Czt counts{count("channels", 1), count("slices", 0), count("frames", 1)};
    auto& [channels, slices, frames] = counts;
    // Bio-Formats counts the colours of a pixel as channels.
    if (channels == file_.pages.front().format.samples && images == std::max(slices, 1UL) * frames)
      channels = 1;
    if (slices == 0) slices = std::max<std::size_t>(images / (channels * frames), 1);
    if (values_.contains("images") && channels * slices * frames != images) {
      refuse(file_.path, fmt::format("ImageJ's description has {} images, but {} channels of {} "
                                     "slices in {} frames",
                                     images, channels, slices, frames));
    }
    std::string order = values_.contains("order") ? upper_case(values_["order"]) : "CZT";
    std::erase_if(order, [](char letter) { return letter == 'X' || letter == 'Y'; });
    if (!std::ranges::is_permutation(order, std::string_view("CZT")))
      refuse(file_.path, "ImageJ's description has the unknown order=" + values_["order"]);
    // Its own metadata starts with a list of what follows, such as labels and colour tables.
    const std::string contents(file_.private_bytes(imagej_tag).substr(0, 64));
    const bool is_labelled = Pattern("labl|lbal|luts|stul")(printable(contents));
    PlaneMap map = in_order(file_, counts, order);
    map.has_true_channels =
        is_labelled || values_["mode"] == "composite" || values_["mode"] == "color";
    map.calibration = calibration();
    return map;
  }

 private:
  std::size_t count(const std::string& key, std::size_t otherwise) {
    if (!values_.contains(key)) return otherwise;
    const std::size_t value = std::strtoull(values_[key].c_str(), nullptr, 10);
    if (value == 0 || value > most_along_an_axis) {
      refuse(file_.path, fmt::format("its description has no count from 1 to {} after '{}='",
                                     most_along_an_axis, key));
    }
    return value;
  }

  Calibration calibration() {
    Calibration sizes = file_.resolution();
    sizes[2].value =
        values_.contains("spacing") ? std::strtod(values_["spacing"].c_str(), nullptr) : 0;
    const std::string unit = values_.contains("unit") ? values_["unit"] : sizes[0].unit;
    for (std::size_t axis = 0; const char* key : {"unit", "yunit", "zunit"})
      sizes.at(axis++).unit = values_.contains(key) ? values_[key] : unit;
    return sizes;
  }

  TiffFile& file_;
  std::map<std::string, std::string> values_;
};

/// Null unless the text is JSON.
Json json_in(std::string_view text) {
  try {
    return Json::parse_front(text);
  } catch (const JsonSyntaxError&) {
    return {};
  }
}

/// tifffile's, such as {"shape": [5, 2, 15, 6], "axes": "TCYX"}, or in old files shape=(5,15,6).
Json tifffile_description(const TiffFile& file) {
  std::string text = file.text(TIFFTAG_IMAGEDESCRIPTION);
  if (text.starts_with("shape=("))
    text = R"({"shape": [)" + text.substr(7, text.find(')') - 7) + "]}";
  return text.starts_with('{') ? json_in(text) : Json();
}

/// The axes that run over pages and not within one, the fastest first, with their letters.
std::vector<std::pair<char, std::size_t>> page_axes(const TiffFile& file, const Json& description) {
  const Json::Array& shape = description["shape"].elements();
  const std::string letters = description["axes"].text();
  const PageFormat& format = file.pages.front().format;
  std::vector<std::pair<char, std::size_t>> axes;
  double values = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const double count = shape[axis].get_or(0.0);
    if (!(count >= 1)) refuse(file.path, "its description has no valid shape");
    const bool is_in_page = values < 1.0 * format.width * format.height * format.samples;
    values *= count;
    if (is_in_page || count == 1) continue;
    if (count > most_along_an_axis) refuse(file.path, "its description has no valid shape");
    axes.emplace_back(axis < letters.size() ? letters[axis] : 'Z', static_cast<std::size_t>(count));
  }
  return axes;
}

/// Each call of tifffile that appends to a file describes only its own pages.
PlaneMap appended_slices(TiffFile& file) {
  const auto name_of = [](const Json& series) {
    return series["Name"].text() + series["name"].text();
  };
  const std::string first_name = name_of(tifffile_description(file));
  std::size_t series = 0;
  for (const std::size_t page : full_pages(file)) {
    file.turn_to(page);
    const Json description = tifffile_description(file);
    if (description.is_null()) continue;
    ++series;
    if (name_of(description) != first_name) {
      refuse(
          file.path,
          fmt::format("it holds several of tifffile's series, named '{}' and '{}'; save one alone",
                      first_name, name_of(description)));
    }
    const auto axes = page_axes(file, description);
    if (axes.size() > 1 || (axes.size() == 1 && (axes[0].first == 'C' || axes[0].first == 'T')))
      refuse(file.path,
             "it holds several of tifffile's series, with channels or frames; save one alone");
  }
  file.turn_to(0);
  PlaneMap map = pages_as_slices(file);
  if (series > 1 && series < map.planes())
    map.notes.push_back(
        fmt::format("tifffile's {} series in it are joined into one stack", series));
  return map;
}

PlaneMap of_tifffile(TiffFile& file, const Json& description) {
  Czt counts{1, 1, 1};
  std::string order;
  std::vector<std::string> notes;
  for (const auto& [given, count] : page_axes(file, description)) {
    const char letter = given == 'C' || given == 'T' ? given : 'Z';
    if (given == 'X' || given == 'Y') {
      refuse(file.path, fmt::format("its axes are {}, so its pages are not slices; save it as ZYX",
                                    description["axes"].text()));
    }
    if (order.find(letter) != std::string::npos) {
      refuse(file.path,
             "its pages have several axes, and it does not say which is z; save one volume, "
             "or an ImageJ hyperstack for --set channel= and --set frame=");
    }
    if (given != letter && given != 'Q' && given != 'I')
      notes.push_back(fmt::format("its axis {} is taken as slices", given));
    order += letter;
    counts.at(std::string_view("CZT").find(letter)) = count;
  }
  PlaneMap map = file.pages.size() > 1 && full_pages(file).size() > PlaneMap{counts}.planes()
                     ? appended_slices(file)
                     : in_order(file, counts, order);
  std::ranges::copy(notes, std::back_inserter(map.notes));
  return map;
}

/// The place of the page that the file is turned to, on each of Micro-Manager's axes.
Json::Object micro_manager_axes(const TiffFile& file) {
  // NDTiff ends the text with no 0, so libtiff puts one in place of the closing brace.
  const std::string_view text = file.private_bytes(micro_manager_tag);
  const Json tags = json_in(std::string(text.substr(0, text.find('\0'))) + '}');
  if (!tags["Axes"].is_null()) return tags["Axes"].members();
  return {{"channel", tags["ChannelIndex"]},
          {"z", tags["SliceIndex"]},
          {"time", tags["FrameIndex"]},
          {"position", tags["PositionIndex"]}};
}

/// Its pages come in the order in which they were taken, and each says where it belongs.
PlaneMap of_micro_manager(TiffFile& file) {
  std::vector<std::map<std::string, Json>> places;
  std::map<std::string, Json::Array> values;
  for (std::size_t page = 0; page < file.pages.size(); ++page) {
    file.turn_to(page);
    auto& place = places.emplace_back();
    for (const auto& [name, value] : micro_manager_axes(file)) {
      place[lower_case(name)] = value;
      Json::Array& known = values[lower_case(name)];
      if (std::ranges::count(known, value) == 0) known.push_back(value);
    }
  }
  file.turn_to(0);
  constexpr std::array names{"channel", "z", "time"};
  for (auto& [name, known] : values) {
    // Names keep the order in which they came.
    std::ranges::stable_sort(known, {}, [](const Json& value) { return value.get_or(0.0); });
    if (known.size() > 1 && std::ranges::count(names, name) == 0) {
      refuse(file.path, fmt::format("it has {} places on Micro-Manager's axis '{}'; save one alone",
                                    known.size(), name));
    }
  }
  PlaneMap map{.has_true_channels = true};
  for (std::size_t page = 0; page < places.size(); ++page) {
    Czt plane{};
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      const Json::Array& known = values[names.at(axis)];
      map.counts.at(axis) = std::max<std::size_t>(known.size(), 1);
      plane.at(axis) = static_cast<std::size_t>(
          std::ranges::find(known, places[page][names.at(axis)]) - known.begin());
    }
    if (plane[0] >= map.counts[0] || plane[1] >= map.counts[1] || plane[2] >= map.counts[2] ||
        !map.places.emplace(plane, PlaneMap::Place{0, page}).second) {
      refuse(file.path,
             fmt::format("Micro-Manager's metadata gives page {} no place of its own", page + 1));
    }
  }
  return map;
}

/// Past 4 GiB, Micro-Manager goes on in NAME_1.tif.
void refuse_if_continued(const Path& path) {
  const std::string stem = path.stem();
  std::error_code absent;
  if (Pattern(R"(NDTiffStack_\d+$)")(stem) ||
      (stem.ends_with("NDTiffStack") && exists(path.parent_path() / (stem + "_1.tif"), absent)))
    refuse(path,
           "it is one of several files of Micro-Manager's NDTiff; save the stack as OME-TIFF");
}

/// The format, if it is one whose pages are not simply slices, and whose metadata is not read.
const char* unread_format(const TiffFile& file) {
  const std::string_view lsm = file.private_bytes(lsm_tag);
  constexpr std::size_t lsm_depth_at = 16;
  if (lsm.size() > lsm_depth_at &&
      number_in(std::string(lsm.substr(lsm_depth_at, 4)), false) != full_pages(file).size())
    return "Zeiss LSM, with more than a z stack";
  for (const auto& [tag, format] : {std::pair(34362U, "Olympus FluoView"),
                                    {33560U, "Olympus SIS"},
                                    {33471U, "Olympus SIS"},
                                    {65420U, "Hamamatsu NDPI"},
                                    {65001U, "EER"}}) {
    if (file.private_count(tag) > 0) return format;
  }
  const std::string texts =
      printable(file.text(TIFFTAG_SOFTWARE)) + '|' + printable(file.text(TIFFTAG_IMAGEDESCRIPTION));
  for (const auto& [marks, format] :
       {std::pair(R"(^SI\.|\|(state\.|frameNumbers?\b)|scanimage\.SI)", "ScanImage"),
        {R"(\|Aperio )", "Aperio SVS"},
        {"</scn>", "Leica SCN"},
        {"^PerkinElmer-QPI", "PerkinElmer QPTIFF"},
        {"^Philips DP", "Philips"},
        {"^ISS Vista", "ISS Vista"},
        {"^(Ventana|ScanOutputManager)", "Ventana BIF"}}) {
    if (Pattern(marks)(texts)) return format;
  }
  return nullptr;
}

PlaneMap planes_by_format(TiffFile& file) {
  if (!file.private_bytes(micro_manager_tag).empty()) {
    refuse_if_continued(file.path);
    if (file.pages.size() > 1) return of_micro_manager(file);
  }
  if (file.text(TIFFTAG_IMAGEDESCRIPTION).starts_with("ImageJ="))
    return ImageJDescription(file).planes();
  if (const std::size_t planes = file.private_count(metamorph_planes_tag);
      planes > 1 && file.pages.size() == 1) {
    if (file.pages.front().is_compressed)
      refuse(file.path, "its format is MetaMorph's STK, compressed; save it as TIFF or OME-TIFF");
    file.extend_first_page(planes);
    PlaneMap map = pages_as_slices(file);
    map.notes = {fmt::format("the {} planes of MetaMorph's STK are taken as slices", planes)};
    return map;
  }
  if (const char* const format = unread_format(file);
      format != nullptr && full_pages(file).size() > 1)
    refuse(
        file.path,
        fmt::format("its format is {}, whose order of pages is not known here; save it as OME-TIFF",
                    format));
  const Json description = tifffile_description(file);
  return description["shape"].is_null() ? pages_as_slices(file) : of_tifffile(file, description);
}

}  // namespace

PlaneMap described_planes(TiffFile& file) {
  PlaneMap map = planes_by_format(file);
  map.files = {file.path};
  if (map.calibration[0].value == 0 && map.calibration[2].value == 0)
    map.calibration = file.resolution();
  return map;
}

}  // namespace kerngauge::arrays
