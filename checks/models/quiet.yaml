# Libraries that are not worth reading: formatting, parsing, maths, test frameworks and logging.
version: 1
namespaces: [fmt, google, nlohmann, rapidjson, Eigen, testing, Catch]
logging-namespaces: [spdlog, log4cxx, log4cplus, log4cpp, plog, loguru, quill, el]
signature-headers: [fmt/format.h, protobuf/descriptor.h, glog/logging.h, gflags/gflags.h,
                    nlohmann/json.hpp, json.hpp, rapidjson/rapidjson.h, Eigen/Core,
                    gtest/gtest.h, gmock/gmock.h, catch.hpp, catch_amalgamated.hpp, catch2/catch_all.hpp,
                    spdlog/spdlog.h, log4cxx/logger.h, log4cplus/logger.h, log4cpp/Category.hh,
                    plog/Log.h, loguru.hpp, quill/Logger.h, easylogging++.h]
