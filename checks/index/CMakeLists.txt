set(root ${PROJECT_SOURCE_DIR})
file(GLOB facts_code CONFIGURE_DEPENDS ${root}/checks/extract/* ${root}/checks/ir/Node.h
  ${root}/checks/ir/Facts.h ${root}/checks/ir/Serialize.cpp ${root}/checks/models/*.cpp
  ${root}/checks/models/*.h ${root}/tool/frontend/* ${root}/tool/collect/* ${root}/checks/support/* Input.h)
file(GLOB_RECURSE findings_code CONFIGURE_DEPENDS ${root}/checks/*.cpp ${root}/checks/*.h
  ${root}/tool/project/* ${root}/tool/gate/*)
add_custom_command(OUTPUT Version.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=Version.cpp -DLLVM=${LLVM_PACKAGE_VERSION} "-DFACTS=${facts_code}"
          "-DFINDINGS=${findings_code}" -P ${CMAKE_CURRENT_SOURCE_DIR}/Version.cmake
  DEPENDS ${facts_code} ${findings_code} Version.cmake
  COMMENT "Digesting the analyser's source"
  VERBATIM)

add_library(poolguard-index STATIC
  FindingRecord.cpp IndexView.cpp ProjectIndex.cpp ${CMAKE_CURRENT_BINARY_DIR}/Version.cpp)
target_link_libraries(poolguard-index PUBLIC poolguard-engine)
poolguard_share_headers(poolguard-index REUSE_FROM poolguard-engine)
