set(MODULE_NAME CardiacFusion)

# This module also carries the library, and what the modules share.
file(GLOB_RECURSE packages CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  CardiacFusionLib/*.py CardiacMotionSlicer/*.py cardiacmotion/*.py
  )

slicerMacroBuildScriptedModule(
  NAME ${MODULE_NAME}
  SCRIPTS ${MODULE_NAME}.py ${packages}
  RESOURCES Resources/Icons/${MODULE_NAME}.png
  WITH_GENERIC_TESTS
  )

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT ${MODULE_NAME}.py)
endif()
