// Tells the loader which modules this processor can run, before any of them is loaded.
// It uses the plain C API, which keeps it tiny.
#include <Python.h>

#include "semiaxis/cpu.hpp"

PyMODINIT_FUNC PyInit__cpu() {  // NOLINT(bugprone-reserved-identifier): Python fixes the name.
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "_cpu", nullptr, -1, nullptr, nullptr, nullptr, nullptr, nullptr};
  PyObject* module = PyModule_Create(&definition);
  if (module == nullptr) return nullptr;
#ifdef Py_GIL_DISABLED
  PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
  if (PyModule_AddObjectRef(module, "avx2", semiaxis::cpu_runs_avx2() ? Py_True : Py_False) != 0 ||
      PyModule_AddObjectRef(module, "avx512", semiaxis::cpu_runs_avx512() ? Py_True : Py_False) !=
          0) {
    Py_DECREF(module);
    return nullptr;
  }
  return module;
}
