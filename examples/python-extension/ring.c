#include <Python.h>

static PyObject *slot(PyObject *module, PyObject *args) {
    int item, size;
    if (!PyArg_ParseTuple(args, "ii", &item, &size)) return NULL;
    return PyLong_FromLong(item % size);
}

static PyMethodDef methods[] = {{"slot", slot, METH_VARARGS, "The slot that an item falls in."}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "ring", NULL, -1, methods};

PyMODINIT_FUNC PyInit_ring(void) { return PyModule_Create(&module); }
