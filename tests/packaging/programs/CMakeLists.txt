# Builds SOURCE, in a project whose only language is LANGUAGE, against the shared and the static
# libraries of COMPONENT. It first finds the packages in FIND_FIRST.
cmake_minimum_required(VERSION 3.13)
project(user LANGUAGES ${LANGUAGE})

foreach(package IN LISTS FIND_FIRST)
  find_package(${package} REQUIRED)
endforeach()
find_package(lockstep REQUIRED)
find_package(lockstep ${VERSION} REQUIRED COMPONENTS ${COMPONENT} OPTIONAL_COMPONENTS unheard_of)
if(NOT lockstep_${COMPONENT}_FOUND OR lockstep_unheard_of_FOUND)
  message(FATAL_ERROR "The package is wrong about its components")
endif()

add_executable(shared ${SOURCE})
target_link_libraries(shared PRIVATE lockstep::${COMPONENT})
add_executable(static ${SOURCE})
target_link_libraries(static PRIVATE lockstep::${COMPONENT}_static)
