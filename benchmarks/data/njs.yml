# Model-labelled. Each report is retold from https://github.com/nginx/njs/issues/ISSUE; docs/history.md has the format.
repo: nginx/njs
url: https://github.com/nginx/njs.git
head: "3e02ae0fae03"
pairs:
  - issue: 153
    reported: "c4db028cd87a"
    fixes: ["b0f23dbc4d47"]
    basis: cited
    report: |
      # Array.prototype.splice() overflows a heap buffer after a resize

      A loop calls `splice` and `shift` on an empty array.

      ```
      ==21010==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60d00000c700 at pc 0x000000447d20 bp 0x7fffbdc99110 sp 0x7fffbdc99100
      WRITE of size 16 at 0x60d00000c700 thread T0
          #0 0x447d1f in njs_array_prototype_splice njs/njs_array.c:876
          #1 0x45f1f2 in njs_function_native_call njs/njs_function.c:587
          #2 0x41bd8f in njs_vmcode_function_call njs/njs_vm.c:2061
          #3 0x413d10 in njs_vmcode_interpreter njs/njs_vm.c:159
      ```
  - issue: 163
    reported: "c34496c18146"
    fixes: ["1f4c515f74a7"]
    basis: cited
    report: |
      # heap-buffer-overflow in njs_function_native_call njs/njs_function.c:623

      From a fuzzer: a loop calls `includes` on an `Array` with many arguments, one of them a call of its `toString`.

      ```
      ==32113==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x619000000480 at pc 0x5561174c6af1 bp 0x7ffd29774220 sp 0x7ffd29774210
      WRITE of size 16 at 0x619000000480 thread T0
          #0 0x5561174c6af0 in njs_function_native_call njs/njs_function.c:623
          #1 0x5561173e36b1 in njs_vmcode_continuation njs/njs_vm.c:2308
          #2 0x5561173e3d47 in njs_vmcode_interpreter njs/njs_vm.c:159
          #3 0x5561173deb83 in njs_vm_start njs/njs.c:594
      ```
  - issue: 168
    reported: "c34496c18146"
    fixes: ["d14fed64975e"]
    basis: cited
    report: |
      # heap-buffer-overflow in nxt_utf8_decode nxt/nxt_utf8.c:72

      The input is given in base64.

      ```
      ==22308==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x62500000c100 at pc 0x555c148621d9 bp 0x7ffdddc241c0 sp 0x7ffdddc241b0
      READ of size 1 at 0x62500000c100 thread T0
          #0 0x555c148621d8 in nxt_utf8_decode nxt/nxt_utf8.c:72
          #1 0x555c14862905 in nxt_utf8_length nxt/nxt_utf8.c:271
          #2 0x555c147b5a06 in njs_regexp_prototype_source njs/njs_regexp.c:674
          #3 0x555c147b5a06 in njs_regexp_constructor njs/njs_regexp.c:131
          #4 0x555c147a9cdb in njs_function_native_call njs/njs_function.c:587
      ```
  - issue: 174
    reported: "10c7ffb6d3cc"
    fixes: ["ee400ea880dc"]
    basis: cited
    report: |
      # heap-buffer-overflow in nxt_sprintf.c:429

      A fuzzer found this overflow.
  - issue: 290
    reported: "ad956c58e701"
    fixes: ["8bb88fb65b6a"]
    basis: cited
    report: |
      # A stack buffer overflows

      `toPrecision` is called with a precision of 100 on a number of 99 digits from `parseFloat`. The `njs_memset` in src/njs_dtoa.c line 535 then writes past a buffer of 128 bytes from src/njs_number.c line 714.
  - issue: 325
    reported: "32a70c899c1f"
    fixes: ["9ab425eac2b6"]
    basis: cited
    report: |
      # heap-use-after-free in njs_json_parse_iterator_call

      `JSON.parse` is given a function that assigns to indexes of `this`.

      ```
      ==262019==ERROR: AddressSanitizer: heap-use-after-free on address 0x62b000000210 at pc 0x0000005e7fbc bp 0x7ffecccad3f0 sp 0x7ffecccad3e8
      WRITE of size 1 at 0x62b000000210 thread T0
          #0 0x5e7fbb in njs_json_parse_iterator_call /home/me/njs/src/njs_json.c:1030:17
          #1 0x5e7fbb in njs_json_parse_iterator /home/me/njs/src/njs_json.c:971:15
          #2 0x5e7fbb in njs_json_parse /home/me/njs/src/njs_json.c:167:16
          #3 0x5ff82e in njs_function_native_call /home/me/njs/src/njs_function.c:707:11
      ```
  - issue: 456
    reported: "dc207775a557"
    fixes: ["19a351dad895"]
    basis: cited
    report: |
      # SEGV /src/njs/src/njs_vm.c in njs_vm_compile

      ```
      $ ./njs_process_script_fuzzer crash-6342d917e3273eef2cd159c58e0f02f1a4bab05c
      ==6271==ERROR: AddressSanitizer: SEGV on unknown address 0x000000001920 (pc 0x0000005a5c26 bp 0x7ffd9321e950 sp 0x7ffd9321e880 T0)
          #0 0x5a5c26 in njs_vm_compile /src/njs/src/njs_vm.c
          #1 0x59006e in njs_process_script /src/njs/src/njs_shell.c:877:11
          #2 0x59006e in LLVMFuzzerTestOneInput /src/njs/src/njs_shell.c:673:16
      ```
  - issue: 480
    reported: "f65981b0b8fc"
    fixes: ["2ad0ea24a58d"]
    basis: cited
    report: |
      # An illegal memory copy in njs_json_parse_iterator_call, njs_json.c:1008

      A large sparse `Array` goes through `JSON.stringify`, and back through `JSON.parse` with a bound function.

      ```
      ==560434==ERROR: AddressSanitizer: heap-use-after-free on address 0x7f40eb8c67f0 at pc 0x00000049564a bp 0x7fff4b3fe7f0 sp 0x7fff4b3fdfb8
      READ of size 16 at 0x7f40eb8c67f0 thread T0
          #0 0x495649 in __asan_memcpy (/home/me/njs/build/njs+0x495649)
          #1 0x5310a1 in njs_json_parse_iterator_call /home/me/njs/src/njs_json.c:1008:24
          #2 0x5310a1 in njs_json_parse_iterator /home/me/njs/src/njs_json.c:966:15
          #3 0x5310a1 in njs_json_parse /home/me/njs/src/njs_json.c:163:16
      ```
  - issue: 493
    reported: "222d6fdcf0c6"
    fixes: ["ab1702c7af99"]
    basis: inferred
    report: |
      # njs 0.7.3 has a stack-buffer-overflow in njs_default_module_loader

      ```
      ==22820==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x7ffe0b253e41 at pc 0x00000049e4ca bp 0x7ffe0b252e10 sp 0x7ffe0b2525d8
      WRITE of size 21313 at 0x7ffe0b253e41 thread T0
          #0 0x49e4c9 in __asan_memcpy /src/llvm-project/compiler-rt/lib/asan/asan_interceptors_memintrinsics.cpp:22:3
          #1 0x55db4a in njs_module_path /src/njs_0.7.3_debug/src/njs_module.c:148:18
          #2 0x55db4a in njs_module_lookup /src/njs_0.7.3_debug/src/njs_module.c:83:11
          #3 0x55db4a in njs_default_module_loader /src/njs_0.7.3_debug/src/njs_module.c:377:11
          #4 0x55d195 in njs_parser_module /src/njs_0.7.3_debug/src/njs_module.c:56:14
          #5 0x59a737 in njs_parser_import /src/njs_0.7.3_debug/src/njs_parser.c:7793:24
      ```
  - issue: 595
    reported: "8595d1fd074b"
    fixes: ["607de2bd454b"]
    basis: cited
    report: |
      # heap-buffer-overflow in njs_array_copy_within

      An object's `toString` calls `Array.prototype.splice` with the object itself as an argument.

      ```
      ==381926==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6250000cc900 at pc 0x7f230f239f50 bp 0x7ffcb59e2a70 sp 0x7ffcb59e2218
      READ of size 68719476704 at 0x6250000cc900 thread T0
          #0 0x7f230f239f4f in __interceptor_memmove ../../../../src/libsanitizer/sanitizer_common/sanitizer_common_interceptors.inc:773
          #1 0x5645a44de7a6 in njs_array_copy_within src/njs_array.c:285
          #2 0x5645a44e4f52 in njs_array_prototype_splice src/njs_array.c:1319
          #3 0x5645a44f894a in njs_function_native_call src/njs_function.c:669
      ```
  - issue: 737
    reported: "d34fcb03cf23"
    fixes: ["7f55a51f2311"]
    basis: cited
    report: |
      # AddressSanitizer: SEGV src/njs_function.c:399 in njs_function_lambda_frame

      `Promise.any` is called on the `values()` of a `Uint32Array`.

      ```
      ==4237==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000028 (pc 0x564807d815bf bp 0x7ffcc01f5b00 sp 0x7ffcc01f5aa0 T0)
      #0 0x564807d815bf in njs_function_lambda_frame src/njs_function.c:399
      #1 0x564807d831e0 in njs_function_frame src/njs_function.h:154
      #2 0x564807d831e0 in njs_function_call2 src/njs_function.c:510
      #3 0x564807daed15 in njs_promise_new_capability src/njs_promise.c:368
      #4 0x564807daf4ea in njs_promise_all src/njs_promise.c:1180
      #5 0x564807d83124 in njs_function_native_call src/njs_function.c:647
      ```
