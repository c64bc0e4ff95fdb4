# Puts NVIDIA's math library where the compiler looks for it: in share/sarek, beside bin.
file(GLOB nvvm_packages ${SAREK_VENV}/lib/python3*/site-packages/nvidia/cu*)
find_file(SAREK_LIBDEVICE libdevice.10.bc
          HINTS ENV CUDA_HOME ENV CUDA_PATH
          PATHS /usr/local/cuda /usr/lib/cuda ${nvvm_packages}
          PATH_SUFFIXES nvvm/libdevice
          DOC "NVIDIA's libdevice.10.bc, from a CUDA toolkit or the nvidia-nvvm package")
if(SAREK_LIBDEVICE)
  configure_file(${SAREK_LIBDEVICE} share/sarek/libdevice.10.bc COPYONLY)
elseif(NOT SKBUILD)
  message(WARNING "libdevice.10.bc was not found, so programs cannot use math functions on CUDA. "
                  "Run scripts/setup.sh, or set SAREK_LIBDEVICE.")
endif()
