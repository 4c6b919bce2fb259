/* Device memory mapped twice in a row, through the driver's virtual memory calls. */
#pragma once
#include <cuda.h>
#include <dlfcn.h>

/* The driver is loaded by name, so that the program still starts on a machine without one. */
static void *driver_symbol(const char *name) {
  static void *const driver = dlopen("libcuda.so.1", RTLD_NOW);
  return dlsym(driver, name);
}
#define DRIVER(function) reinterpret_cast<decltype(&function)>(driver_symbol(#function))

static void cyclic_release(void *memory, size_t bytes) {
  const CUdeviceptr address = reinterpret_cast<CUdeviceptr>(memory);
  DRIVER(cuMemUnmap)(address, bytes);
  DRIVER(cuMemUnmap)(address + bytes, bytes);
  DRIVER(cuMemAddressFree)(address, 2 * bytes);
}

static void *cyclic_allocate(size_t bytes) {
  CUmemAllocationProp properties = {};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  cudaGetDevice(&properties.location.id);
  CUmemGenericAllocationHandle pages;
  if (DRIVER(cuMemCreate)(&pages, bytes, &properties, 0)) return nullptr;
  CUdeviceptr address = 0;
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const bool failed =
      DRIVER(cuMemAddressReserve)(&address, 2 * bytes, 0, 0, 0) || DRIVER(cuMemMap)(address, bytes, 0, pages, 0) ||
      DRIVER(cuMemMap)(address + bytes, bytes, 0, pages, 0) || DRIVER(cuMemSetAccess)(address, 2 * bytes, &access, 1);
  DRIVER(cuMemRelease)(pages); /* the mappings keep the pages alive */
  if (failed && address) cyclic_release(reinterpret_cast<void *>(address), bytes);
  return failed ? nullptr : reinterpret_cast<void *>(address);
}
