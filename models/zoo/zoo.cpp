#include "models/zoo/zoo.hpp"

#include <algorithm>

#include "models/zoo/builders.hpp"

namespace kerngauge::models {
namespace {

ZooEntry classifier(const char* name, const char* family, auto* build, auto... arguments) {
  return {name, family, true, std::bind_front(build, arguments...)};
}

/// Its outputs go through no softmax.
ZooEntry other(const char* name, const char* family, auto* build, auto... arguments) {
  return {name, family, false, std::bind_front(build, arguments...)};
}

/// A name's ending is its framework: TensorFlow 1, Keras (tf2), PyTorch, or else Caffe or Darknet.
std::vector<ZooEntry> first_entries() {
  return {
      classifier("efficientNet-edgetpu-L_tf", "edgetpu", efficientnet_edgetpu, 1.2, 1.4, 300),
      classifier("efficientNet-edgetpu-M_tf", "edgetpu", efficientnet_edgetpu, 1, 1.1, 240),
      classifier("efficientNet-edgetpu-S_tf", "edgetpu", efficientnet_edgetpu, 1, 1, 224),
      classifier("mobilenet_edge_0_75_tf", "edgetpu", mobilenet_edgetpu, 0.75),
      classifier("mobilenet_edge_1_0_tf", "edgetpu", mobilenet_edgetpu, 1),

      classifier("inception_resnet_v2_tf", "inception", inception_resnet_v2),
      classifier("inception_v1", "inception", googlenet),
      classifier("inception_v1_tf", "inception", slim_inception_v1),
      classifier("inception_v2", "inception", bn_inception),
      classifier("inception_v2_tf", "inception", slim_inception_v2),
      classifier("inception_v3", "inception", inception_v3, imagenet),
      classifier("inception_v3_pt", "inception", inception_v3, imagenet),
      classifier("inception_v3_tf", "inception", inception_v3, imagenet_and_background),
      classifier("inception_v3_tf2", "inception", inception_v3, imagenet),
      classifier("inception_v4", "inception", inception_v4, imagenet),
      classifier("inception_v4_2016_09_09_tf", "inception", inception_v4, imagenet_and_background),

      classifier("mobilenet_1_0_224_tf2", "mobilenet", mobilenet_v1, 1, 224, imagenet),
      classifier("mobilenet_v1_0_25_128_tf", "mobilenet", mobilenet_v1, 0.25, 128,
                 imagenet_and_background),
      classifier("mobilenet_v1_0_5_160_tf", "mobilenet", mobilenet_v1, 0.5, 160,
                 imagenet_and_background),
      classifier("mobilenet_v1_1_0_224_tf", "mobilenet", mobilenet_v1, 1, 224,
                 imagenet_and_background),
      classifier("mobilenet_v2", "mobilenet", mobilenet_v2, 1, Activation::relu, imagenet),
      classifier("mobilenet_v2_1_0_224_tf", "mobilenet", mobilenet_v2, 1, Activation::relu6,
                 imagenet_and_background),
      classifier("mobilenet_v2_1_4_224_tf", "mobilenet", mobilenet_v2, 1.4, Activation::relu6,
                 imagenet_and_background),

      classifier("MLPerf_resnet50_v1.5_tf", "resnet", resnet50_v1_5, imagenet_and_background),
      classifier("resnet18", "resnet", resnet18),
      classifier("resnet50", "resnet", resnet50),
      classifier("resnet50_pt", "resnet", resnet50_v1_5, imagenet),
      classifier("resnet50_tf2", "resnet", resnet50),
      classifier("resnet_v1_50_tf", "resnet", slim_resnet_v1, 50),
      classifier("resnet_v1_101_tf", "resnet", slim_resnet_v1, 101),
      classifier("resnet_v1_152_tf", "resnet", slim_resnet_v1, 152),
      classifier("resnet_v2_50_tf", "resnet", slim_resnet_v2, 50),
      classifier("resnet_v2_101_tf", "resnet", slim_resnet_v2, 101),
      classifier("resnet_v2_152_tf", "resnet", slim_resnet_v2, 152),

      classifier("squeezenet", "squeezenet", squeezenet_v1_1),
      // Vitis AI 1.4 lists 0.82, the multiply-adds of version 1.0. Release 2.5 has version 1.1.
      classifier("squeezenet_pt", "squeezenet", squeezenet_v1_0),

      classifier("vgg_16_tf", "vgg", vgg, 16),
      classifier("vgg_19_tf", "vgg", vgg, 19),

      other("mlperf_ssd_resnet34_tf", "ssd", ssd_resnet34),
      other("refinedet_VOC_tf", "ssd", refinedet_voc),
      other("ssd_inception_v2_coco_tf", "ssd", ssd_inception_v2),
      other("ssd_mobilenet_v1_coco_tf", "ssd", ssd_mobilenet_v1),
      other("ssd_mobilenet_v2_coco_tf", "ssd", ssd_mobilenet_v2),
      other("ssd_resnet_50_fpn_coco_tf", "ssd", ssd_resnet50_fpn),
      other("ssdlite_mobilenet_v2_coco_tf", "ssd", ssdlite_mobilenet_v2),

      other("tiny_yolov3_vmss", "yolo", tiny_yolov3, 10),
      other("yolov2_voc", "yolo", yolov2_voc),
      other("yolov3_bdd", "yolo", yolov3, 288, 512, 10),
      other("yolov3_voc", "yolo", yolov3, 416, 416, 20),
      other("yolov3_voc_tf", "yolo", yolov3, 416, 416, 20),
  };
}

std::vector<ZooEntry> later_entries() {
  return {
      other("densebox_320_320", "densebox", densebox, 320, 320),
      other("densebox_640_360", "densebox", densebox, 360, 640),
      other("plate_detection", "densebox", densebox_for_plates),

      other("face-quality", "face", face_quality),
      other("face-quality_pt", "face", face_quality),
      other("facerec-resnet20_mixed_pt", "face", face_resnet20),
      other("facerec_resnet20", "face", face_resnet20),
      other("facerec_resnet64", "face", sphereface64),
      other("retinaface", "face", retinaface),

      other("hourglass-pe_mpii", "pose", hourglass),
      other("sp_net", "pose", sp_net),

      {"pointpillars_kitti_12000_0_pt+pointpillars_kitti_12000_1_pt", "pointpillars", false,
       pillar_detector, pillar_encoder},

      other("facereid-large_pt", "reid", face_reid_large),
      other("facereid-small_pt", "reid", face_reid_small),
      other("personreid-res18_pt", "reid", person_resnet18),
      other("personreid-res50_pt", "reid", person_resnet50),
      other("reid", "reid", caffe_person_resnet18),

      other("ENet_cityscapes_pt", "segmentation", enet),
      other("fpn", "segmentation", googlenet_fpn),
      other("SemanticFPN_cityscapes_pt", "segmentation", semantic_fpn_resnet18),
      other("SemanticFPN_Mobilenetv2_pt", "segmentation", semantic_fpn_mobilenet_v2),
      other("semantic_seg_citys_tf2", "segmentation", erfnet),

      other("medical_seg_cell_tf2", "unet", unet_nuclei),
      other("unet_chaos-CT_pt", "unet", unet_chaos),

      other("MT-resnet18_mixed_pt", "ssd", multi_task_resnet18),
      other("refinedet_baseline", "ssd", refinedet_pedestrians),
      other("refinedet_pruned_0_96", "ssd", refinedet_pedestrians_pruned),
      other("ssd_adas_pruned_0_95", "ssd", ssd_adas),
      other("ssd_mobilenet_v2", "ssd", ssd_caffe_mobilenet_v2),
      other("ssd_pedestrian_pruned_0_97", "ssd", ssd_pedestrians),
      other("ssd_traffic_pruned_0_9", "ssd", ssd_traffic),

      other("yolov3_adas_pruned_0_9", "yolo", yolov3_adas),
      other("yolov4_leaky_spp_m", "yolo", yolov4),
  };
}

std::vector<ZooEntry> sorted_entries() {
  std::vector<ZooEntry> entries = later_entries();
  for (ZooEntry& entry : entries) entry.added_later = true;
  std::ranges::move(first_entries(), std::back_inserter(entries));
  std::ranges::sort(entries, {}, &ZooEntry::name);
  return entries;
}

}  // namespace

std::span<const ZooEntry> zoo() {
  static const std::vector<ZooEntry> entries = sorted_entries();
  return entries;
}

const ZooEntry* find_in_zoo(std::string_view name) {
  const auto entries = zoo();
  const auto found = std::ranges::find(entries, name, &ZooEntry::name);
  return found == entries.end() ? nullptr : &*found;
}

}  // namespace kerngauge::models
