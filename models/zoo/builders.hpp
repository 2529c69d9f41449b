// What the zoo's files share: the networks that zoo.cpp lists, and the detectors' backbones.
#pragma once

#include "models/builder.hpp"

namespace kerngauge::models {

/// Most TensorFlow checkpoints put a background class before ImageNet's thousand.
inline constexpr int imagenet = 1000, imagenet_and_background = 1001;

inline Network classify(const Map& features, int classes) {
  return finish({features.global_average().dense(classes, linear)});
}

/// The two maps that an SSD takes from its backbone. A classifier takes the second.
struct Features {
  Map stride_16, stride_32;
};

// zoo_resnet.cpp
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

// zoo_inception.cpp
Network googlenet();
Network slim_inception_v1();
Network bn_inception();
Network slim_inception_v2();
Features slim_inception_v2_features(const Map& image);
Network inception_v3(int classes);
Network inception_v4(int classes);
Network inception_resnet_v2();

// zoo_mobilenet.cpp. `width` multiplies the channels.
Network mobilenet_v1(double width, int side, int classes);
Features mobilenet_v1_features(const Map& image, double width = 1);
Network mobilenet_v2(double width, Activation activation, int classes);
Features mobilenet_v2_features(const Map& image, double width = 1);
Network mobilenet_edgetpu(double width);
/// `depth` multiplies the blocks in a stage.
Network efficientnet_edgetpu(double width, double depth, int side);

// zoo_plain.cpp
/// The depth is 16 or 19.
Network vgg(int depth);
/// The ends of the five stages, each before its pool.
std::vector<Map> vgg_stages(const Map& image, int depth);
Network squeezenet_v1_0();
Network squeezenet_v1_1();

// zoo_yolo.cpp
Network yolov2_voc();
Network yolov3(int height, int width, int classes);
Network tiny_yolov3(int classes);

// zoo_ssd.cpp
Network ssd_mobilenet_v1();
Network ssd_mobilenet_v2();
Network ssdlite_mobilenet_v2();
Network ssd_inception_v2();
Network ssd_resnet50_fpn();
Network ssd_resnet34();
Network refinedet_voc();

}  // namespace kerngauge::models
