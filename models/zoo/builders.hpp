// What the zoo's files share: the networks that zoo.cpp lists, and the detectors' backbones.
#pragma once

#include "models/builder.hpp"

namespace kerngauge::models {

/// Most TensorFlow checkpoints put a background class before ImageNet's thousand.
inline constexpr int imagenet = 1000, imagenet_and_background = 1001;

inline const Window unpadded{3, 1, Padding::valid};

inline Network classify(const Map& features, int classes) {
  return finish({features.global_average().dense(classes, linear)});
}

/// The two maps that an SSD takes from its backbone. A classifier takes the second.
struct Features {
  Map stride_16, stride_32;
};

/// A 1x1 convolution to `reduced` channels, and then wider ones to `channels`.
struct Branch {
  int reduced, channels;
};

/// A 1x1 convolution and a 3x3, of which the second takes the window.
inline Map single_3x3(const Map& x, Branch branch, const Window& window = 3) {
  return x.conv(branch.reduced).conv(branch.channels, window);
}

// resnet.cpp
Network resnet18();
Network resnet50();
Network resnet50_v1_5(int classes);
/// The depth is 50, 101 or 152.
Network slim_resnet_v1(int depth);
Network slim_resnet_v2(int depth);
/// The first three stages, with no stride in the third.
Map resnet34_at_stride_8(const Map& image);
/// The ends of the four stages, at strides 4 to 32.
std::vector<Map> slim_resnet50_stages(const Map& image);
/// The ends of stages of two basic units. All but the first halve the map.
std::vector<Map> resnet18_stages(const Map& pooled,
                                 std::initializer_list<int> widths = {64, 128, 256, 512});
Map resnet_stem(const Map& image, Map::Then then = {});
Map resnet50_v1_5_features(const Map& image);

// inception.cpp
Map inception_v1_module(const Map& x, int direct, Branch narrow, Branch wide, int pooled,
                        int wide_kernel = 5);
/// The last maps at strides 4 to 32.
std::vector<Map> googlenet_stages(const Map& image);
Network googlenet();
Network slim_inception_v1();
Network bn_inception();
Network slim_inception_v2();
Features slim_inception_v2_features(const Map& image);
Network inception_v3(int classes);
Network inception_v4(int classes);
Network inception_resnet_v2();

// mobilenet.cpp. `width` multiplies the channels.
Network mobilenet_v1(double width, int side, int classes);
Features mobilenet_v1_features(const Map& image, double width = 1);
/// The last maps at strides 8, 16 and 32.
std::vector<Map> mobilenet_v1_stages(const Map& image, double width);
Network mobilenet_v2(double width, Activation activation, int classes);
Features mobilenet_v2_features(const Map& image, double width = 1);
/// The last maps at strides 4 to 32.
std::vector<Map> mobilenet_v2_stages(const Map& image);
/// The widest maps at strides 8, 16 and 32. Caffe's port halves the map for the fourth time later.
std::vector<Map> caffe_mobilenet_v2_expansions(const Map& image);
Network mobilenet_edgetpu(double width);
/// `depth` multiplies the blocks in a stage.
Network efficientnet_edgetpu(double width, double depth, int side);

// plain.cpp
/// The depth is 16 or 19.
Network vgg(int depth);
/// The ends of the five stages, each before its pool.
std::vector<Map> vgg_stages(const Map& image, int depth);
Network squeezenet_v1_0();
Network squeezenet_v1_1();

// yolo.cpp
Network yolov2_voc();
Network yolov3(int height, int width, int classes);
Network tiny_yolov3(int classes);
Network yolov3_adas();
Network yolov4();

// ssd.cpp
Network ssd_mobilenet_v1();
Network ssd_mobilenet_v2();
Network ssdlite_mobilenet_v2();
Network ssd_inception_v2();
Network ssd_resnet50_fpn();
Network ssd_resnet34();
Network refinedet_voc();
Network refinedet_pedestrians();
Network refinedet_pedestrians_pruned();
Network ssd_adas();
Network ssd_pedestrians();
Network ssd_traffic();
Network ssd_caffe_mobilenet_v2();
Network multi_task_resnet18();

// face.cpp
Network densebox(int height, int width);
Network densebox_for_plates();
Network retinaface();
Network face_quality();
Network face_resnet20();
Network sphereface64();

// reid.cpp
Network caffe_person_resnet18();
Network person_resnet18();
Network person_resnet50();
Network face_reid_large();
Network face_reid_small();

// segmentation.cpp
Network googlenet_fpn();
Network semantic_fpn_resnet18();
Network semantic_fpn_mobilenet_v2();
Network enet();
Network erfnet();
Network unet_chaos();
Network unet_nuclei();

// pose.cpp
Network sp_net();
Network hourglass();

// pointpillars.cpp
Network pillar_encoder();
Network pillar_detector();

}  // namespace kerngauge::models
