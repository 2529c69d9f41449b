// OME-TIFF: XML that says which page of which file of a set holds each plane.
#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <set>

#include "kernels/arrays/plane_map.hpp"
#include "support/files.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace kerngauge::arrays {
namespace {

using Node = pugi::xml_node;

/// Elements may have the prefix of a namespace.
std::vector<Node> children_named(Node parent, std::string_view name) {
  std::vector<Node> found;
  for (const Node child : parent.children()) {
    const std::string_view full = child.name();
    if (full.substr(full.find(':') + 1) == name) found.push_back(child);
  }
  return found;
}

Node child_named(Node parent, std::string_view name) {
  const std::vector<Node> found = children_named(parent, name);
  return found.empty() ? Node() : found.front();
}

class OmeSet {
 public:
  OmeSet(const Path& path, const std::string& xml, bool is_companion)
      : path_(path), holder_(path), is_companion_(is_companion) {
    parse(xml);
    if (!is_companion) own_uuid_ = root().attribute("UUID").value();
    // The other files of a set may only say where the metadata is.
    if (const Node pointer = child_named(root(), "BinaryOnly"); !pointer.empty()) {
      holder_ = beside(pointer.attribute("MetadataFile").value());
      const std::string start = RawFile(holder_).text(0, 2);
      parse(start == "II" || start == "MM" ? TiffFile(holder_).text(TIFFTAG_IMAGEDESCRIPTION)
                                           : read_file(holder_));
    }
    find_files_named();
    choose_image();
  }

  PlaneMap planes() {
    std::vector<Node> runs = children_named(pixels_, "TiffData");
    if (runs.empty()) runs.emplace_back();  // Its defaults give every page in order.
    const TiffFile first(file_of(runs.front()));
    const std::size_t samples = first.pages.front().format.samples;
    map_.counts = {std::max<std::size_t>(count("SizeC") / samples, 1), count("SizeZ"),
                   count("SizeT")};
    const std::string order = pixels_.attribute("DimensionOrder").value();
    if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYCZT")))
      refuse(path_, "its OME description has no valid DimensionOrder");
    if (map_.planes() > most_along_an_axis)
      refuse(path_, fmt::format("its OME description has more than {} planes", most_along_an_axis));
    for (const Node run : runs) add_run(run, order.substr(2));
    if (map_.places.empty()) refuse(path_, "its OME description gives no plane a page");
    if (std::ranges::count(map_.files, holder_) == 0) map_.files.push_back(holder_);
    map_.calibration = {length("X"), length("Y"), length("Z")};
    map_.has_true_channels = std::ranges::any_of(children_named(pixels_, "Channel"), is_named);
    return map_;
  }

 private:
  [[nodiscard]] Node root() const { return document_.document_element(); }

  void parse(const std::string& xml) {
    if (const pugi::xml_parse_result result = document_.load_buffer(xml.data(), xml.size());
        !result)
      refuse(holder_, fmt::format("its OME-XML is damaged: {}", lower_case(result.description())));
    const Node folded =
        document_.select_node("//*[starts-with(local-name(), 'ModuloAlong')]").node();
    if (!folded.empty()) {
      refuse(holder_,
             fmt::format("its OME description folds a further axis, '{}', into another ({})",
                         folded.attribute("Type").value(), folded.name()));
    }
  }

  [[nodiscard]] Path beside(const std::string& name) const {
    const Path file = path_.parent_path() / name;
    if (std::error_code absent; !is_regular_file(file, absent))
      refuse(path_, fmt::format("it is part of an OME set whose file '{}' is not beside it", name));
    return file;
  }

  void find_files_named() {
    for (const pugi::xpath_node& found :
         document_.select_nodes("//*[local-name() = 'UUID']/@FileName"))
      named_.insert(found.attribute().value());
  }

  /// A file that was renamed is still known by its UUID, or by being the only one of its set.
  [[nodiscard]] bool is_own(Node run) const {
    const Node uuid = child_named(run, "UUID");
    if (is_companion_) return false;
    if (holder_ == path_ && (uuid.empty() || named_.size() == 1)) return true;
    return (!own_uuid_.empty() && own_uuid_ == uuid.child_value()) ||
           path_.filename() == uuid.attribute("FileName").value();
  }

  [[nodiscard]] Path file_of(Node run) const {
    if (is_own(run)) return path_;
    const Node uuid = child_named(run, "UUID");
    return uuid.empty() ? holder_
                        : beside(uuid.attribute("FileName").as_string(uuid.child_value()));
  }

  /// A set may have an image for each position of the stage, each in files of its own.
  void choose_image() {
    std::vector<Node> own;
    for (const Node image : children_named(root(), "Image")) {
      const Node pixels = child_named(image, "Pixels");
      const std::vector<Node> runs = children_named(pixels, "TiffData");
      if (is_companion_ || runs.empty() ||
          std::ranges::any_of(runs, [&](Node run) { return is_own(run); }))
        own.push_back(pixels);
    }
    if (own.empty()) refuse(path_, "its OME description has no image in this file");
    if (own.size() > 1)
      refuse(path_,
             fmt::format("it holds {} OME images, such as positions of the stage; save one alone",
                         own.size()));
    pixels_ = own.front();
  }

  [[nodiscard]] std::size_t count(const char* name) const {
    const std::size_t value = pixels_.attribute(name).as_ullong();
    if (value == 0 || value > most_along_an_axis)
      refuse(path_,
             fmt::format("its OME description has no {} from 1 to {}", name, most_along_an_axis));
    return value;
  }

  /// A TiffData element: pages in a row that hold planes in a row.
  void add_run(Node run, std::string_view order) {
    const Path file = file_of(run);
    const auto [known, is_new] = file_numbers_.try_emplace(file, map_.files.size());
    if (is_new) map_.files.push_back(file);
    std::size_t first = 0;
    for (const char letter : std::string(order.rbegin(), order.rend())) {
      const std::size_t along = map_.counts.at(std::string_view("CZT").find(letter));
      const std::size_t index = run.attribute(fmt::format("First{}", letter).c_str()).as_ullong();
      if (index >= along)
        refuse(path_, fmt::format("its OME description has a First{0} past its Size{0}", letter));
      first = (first * along) + index;
    }
    const pugi::xml_attribute page = run.attribute("IFD");
    pugi::xml_attribute given = run.attribute("PlaneCount");
    if (given.empty()) given = run.attribute("NumPlanes");  // Its name until 2009.
    std::size_t planes = given.as_ullong(1);
    if (given.empty() && page.empty()) planes = TiffFile(file).pages.size();
    for (std::size_t i = 0; i < std::min(planes, map_.planes() - first); ++i) {
      const PlaneMap::Place place{known->second, page.as_ullong() + i};
      if (!map_.places.emplace(map_.plane_at(first + i, order), place).second)
        refuse(path_, "its OME description gives one plane two pages");
    }
  }

  [[nodiscard]] Length length(const std::string& axis) const {
    std::string unit =
        printable(pixels_.attribute(("PhysicalSize" + axis + "Unit").c_str()).as_string("um"));
    if (unit == "\u00B5m" || unit == "\u03BCm") unit = "um";
    const double value = pixels_.attribute(("PhysicalSize" + axis).c_str()).as_double();
    return value > 0 ? Length{value, unit} : Length{};
  }

  static bool is_named(Node channel) {
    return std::ranges::any_of(
        std::array{"Name", "Fluor", "Color", "EmissionWavelength"},
        [&](const char* name) { return *channel.attribute(name).value() != '\0'; });
  }

  Path path_, holder_;  // The file that was asked for, and the one with the metadata.
  bool is_companion_;
  pugi::xml_document document_;
  std::string own_uuid_;
  std::set<std::string> named_;
  Node pixels_;
  PlaneMap map_;
  std::map<Path, std::size_t> file_numbers_;
};

}  // namespace

bool is_ome_xml(std::string_view description) {
  return !description.starts_with("ImageJ=") &&
         Pattern(R"(<(\w+:)?OME[\s>])")(printable(description));
}

PlaneMap ome_planes(const Path& path, const std::string& xml, bool is_companion) {
  return OmeSet(path, xml, is_companion).planes();
}

}  // namespace kerngauge::arrays
