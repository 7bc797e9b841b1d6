# Model-labelled. Each report is retold from https://github.com/mruby/mruby/issues/ISSUE; docs/history.md has the format.
repo: mruby/mruby
url: https://github.com/mruby/mruby.git
head: "06ed794af7cf"
pairs:
  - issue: 3356
    reported: "432570723d02"
    fixes: ["3cba13c24945", "c8536d977d47"]
    basis: cited
    report: |
      # Null pointer dereference in mrb_vm_exec

      The script removes `initialize` from `Proc` with `remove_method`, passes `Proc.new` to `define_method`, and calls that method. It crashes at https://github.com/mruby/mruby/blob/432570723d027313f0d8dd5d3724fbc53f160e5c/src/vm.c#L1199
  - issue: 3465
    reported: "a9f7b4121981"
    fixes: ["9e93d5dbf0c9"]
    basis: cited
    report: |
      # Heap use after free

      The input divides with a splat argument, which holds a chain of `||=` on a constant and hundreds of nested calls.
  - issue: 3475
    reported: "83a6c0e0a4ed"
    fixes: ["8b089c09f7dd"]
    basis: cited
    report: |
      # Heap buffer overflow

      The input is a call with more than a hundred arguments, of which the last uses `&.`.

      ```
      ==14624==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x61d00001de88 at pc 0x00010adf78ba bp 0x7fff54f6d850 sp 0x7fff54f6d848
      WRITE of size 4 at 0x61d00001de88 thread T0
          #0 0x10adf78b9 in mrb_vm_exec vm.c:1164
          #1 0x10adef239 in mrb_vm_run vm.c:815
          #2 0x10ae20a59 in mrb_top_run vm.c:2573
          #3 0x10aeee7f5 in mrb_load_exec parse.y:5755
      ```
  - issue: 3478
    reported: "eca35df4ff59"
    fixes: ["27ec2437fd24"]
    cause: "736be0e98b9e"
    basis: cited
    report: |
      # An old heap buffer overflow is back

      The input is a call of an undefined method with more than a hundred arguments.

      ```
      ==35094==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x61d00001de80 at pc 0x00010dda5bbe bp 0x7fff521eb830 sp 0x7fff521eaff0
      WRITE of size 16 at 0x61d00001de80 thread T0
          #0 0x10dda5bbd in __asan_memcpy (libclang_rt.asan_osx_dynamic.dylib+0x41bbd)
          #1 0x10dba039d in value_move (mruby+0x10019539d)
          #2 0x10db7b07c in mrb_vm_exec (mruby+0x10017007c)
          #3 0x10db71379 in mrb_vm_run (mruby+0x100166379)
          #4 0x10dba2b99 in mrb_top_run (mruby+0x100197b99)
      ```
  - issue: 3495
    reported: "63dbed00946a"
    fixes: ["77c2aa7b8aaf"]
    basis: cited
    report: |
      # Null pointer dereference

      The block of `Hash.new` is only a `break`, and a key is looked up.

      ```
      ==84356==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x00010d24859d bp 0x7fff52b26190 sp 0x7fff52b1e960 T0)
          #0 0x10d24859c in mrb_vm_exec vm.c:1251
          #1 0x10d23da69 in mrb_vm_run vm.c:822
          #2 0x10d26f519 in mrb_top_run vm.c:2581
          #3 0x10d33e005 in mrb_load_exec parse.y:5760
      ```
  - issue: 3515
    reported: "4b1e5d47b326"
    fixes: ["ef105b5ca410", "09574922a987", "527dcd524785"]
    basis: cited
    report: |
      # Heap use-after-free

      A class's superclass is the result of a `def to_str`, whose body has an `ensure` with a lambda and `Struct.new`.

      ```
      ==51476==ERROR: AddressSanitizer: heap-use-after-free on address 0x62200001aaf0 at pc 0x00010b127404 bp 0x7fff54acf3f0 sp 0x7fff54acf3e8
      READ of size 4 at 0x62200001aaf0 thread T0
          #0 0x10b127403 in mrb_vm_exec vm.c:1684
          #1 0x10b112f99 in mrb_vm_run vm.c:820
          #2 0x10b10c01e in mrb_run vm.c:2604
          #3 0x10b109967 in mrb_funcall_with_block vm.c:451
          #4 0x10b106337 in mrb_funcall_argv vm.c:461
          #5 0x10b08bc9e in convert_type object.c:320
          #6 0x10b08cdba in mrb_check_convert_type object.c:356
          #7 0x10b0b15f5 in mrb_str_to_str string.c:1028
          #8 0x10b0c4eb6 in mrb_str_append string.c:2605
      ```
  - issue: 3556
    reported: "66980493ae2f"
    fixes: ["f5632f2f12b7"]
    basis: cited
    report: |
      # Heap use-after-free in OP_RETURN

      The input redefines `class` with an `ensure` and a `rescue`, and calls an undefined method on `[].map`.

      ```
      ==9583==ERROR: AddressSanitizer: heap-use-after-free on address 0x62200001aa50 at pc 0x00010951b8b6 bp 0x7fff567138d0 sp 0x7fff567138c8
      READ of size 4 at 0x62200001aa50 thread T0
          #0 0x10951b8b5 in mrb_vm_exec vm.c:1681
          #1 0x109507619 in mrb_vm_run vm.c:823
          #2 0x10950035e in mrb_run vm.c:2603
          #3 0x1094fdca7 in mrb_funcall_with_block vm.c:451
          #4 0x1094fa677 in mrb_funcall_argv vm.c:461
          #5 0x10944bef2 in mrb_method_missing kernel.c:926
          #6 0x109511035 in mrb_vm_exec vm.c:1225
          #7 0x109507619 in mrb_vm_run vm.c:823
          #8 0x10950035e in mrb_run vm.c:2603
          #9 0x109536cda in ecall vm.c:312
      ```
  - issue: 3590
    reported: "e2e2edae51f3"
    fixes: ["d9fb8b69b062"]
    basis: cited
    report: |
      # Null pointer dereference in OP_ENTER

      A subclass's method calls `super` with `*args` and `&:b`.

      ```
      ==68149==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000028 (pc 0x0001007a4d01 bp 0x7fff5f5d0170 sp 0x7fff5f5c8660 T0)
          #0 0x1007a4d00 in mrb_vm_exec vm.c:1573
          #1 0x100792f39 in mrb_vm_run vm.c:824
          #2 0x1007c5849 in mrb_top_run vm.c:2630
          #3 0x100896845 in mrb_load_exec parse.y:5762
      ```
  - issue: 3622
    reported: "fe3fe8fcccb3"
    fixes: ["94bcdca64fb0"]
    basis: cited
    report: |
      # Heap use-after-free in OP_SEND

      The input has a long `%w` literal, which is called with `&:e`.

      ```
      ==26891==ERROR: AddressSanitizer: heap-use-after-free on address 0x61d00001d6c0 at pc 0x00010248f4ca bp 0x7fff5db743f0 sp 0x7fff5db73ba0
      WRITE of size 16 at 0x61d00001d6c0 thread T0
          #0 0x10248f4c9 in __asan_memcpy (libclang_rt.asan_osx_dynamic.dylib:x86_64h+0x4d4c9)
          #1 0x1021f284a in mrb_vm_exec vm.c:1247
          #2 0x1021e907f in mrb_vm_run vm.c:854
          #3 0x10221c649 in mrb_top_run vm.c:2705

      0x61d00001d6c0 is located 64 bytes inside of 2048-byte region [0x61d00001d680,0x61d00001de80)
      freed by thread T0 here:
          #0 0x102498520 in wrap_realloc (libclang_rt.asan_osx_dynamic.dylib:x86_64h+0x56520)
          #1 0x10217d005 in mrb_default_allocf state.c:60
          #2 0x1020fe1b8 in mrb_realloc_simple gc.c:202
          #3 0x1020fe89e in mrb_realloc gc.c:216
          #4 0x10221d0cf in stack_extend_alloc vm.c:162
      ```
  - issue: 3643
    reported: "3c1078376918"
    fixes: ["ed16535c73b9", "f88cb8807343", "e0931126ffcf"]
    cause: "e26e11860466"
    basis: cited
    report: |
      # Heap buffer overflow in OP_SETUPVAR

      The input has two `begin` blocks with `ensure`, and the second assigns a variable.

      ```
      ==86749==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60200001f020 at pc 0x0001011ac4ca bp 0x7fff5f709bb0 sp 0x7fff5f709360
      WRITE of size 16 at 0x60200001f020 thread T0
          #0 0x1011ac4c9 in __asan_memcpy (libclang_rt.asan_osx_dynamic.dylib:x86_64h+0x4d4c9)
          #1 0x100650f16 in mrb_vm_exec (mruby:x86_64+0x10016cf16)
          #2 0x10064b4ef in mrb_vm_run (mruby:x86_64+0x1001674ef)
          #3 0x10064343e in mrb_run (mruby:x86_64+0x10015f43e)
          #4 0x10067c5b7 in ecall (mruby:x86_64+0x1001985b7)
      ```
  - issue: 3784
    reported: "0789ec71e037"
    fixes: ["2adb0c201ed4", "6b0860ce61c2"]
    cause: "58f5115b22ea"
    basis: cited
    report: |
      # Heap use-after-free in mrb_vm_exec

      The input redefines `initialize` of `NoMethodError`, with an `ensure` that calls `super` with a block argument.

      ```
      ==98305==ERROR: AddressSanitizer: heap-use-after-free on address 0x61e00000fa78 at pc 0x00010d34b578 bp 0x7fff5290bd70 sp 0x7fff5290bd68
      READ of size 8 at 0x61e00000fa78 thread T0
          #0 0x10d34b577 in mrb_vm_exec (mruby:x86_64+0x100179577)
          #1 0x10d33c621 in mrb_vm_run (mruby:x86_64+0x10016a621)
          #2 0x10d333d6e in mrb_run (mruby:x86_64+0x100161d6e)
          #3 0x10d36f0b0 in ecall (mruby:x86_64+0x10019d0b0)
          #4 0x10d3455c5 in mrb_vm_exec (mruby:x86_64+0x1001735c5)
      ```
  - issue: 4008
    reported: "8bfad558f8ee"
    fixes: ["a8122a9d563d"]
    basis: cited
    report: |
      # Heap use-after-free in OP_APOST

      The input assigns 0 to a pattern of nested parentheses and `*`.

      ```
      ==59392==ERROR: AddressSanitizer: heap-use-after-free on address 0x61d000003e70 at pc 0x0001033763fe bp 0x7ffeecd25b90 sp 0x7ffeecd25340
      READ of size 16 at 0x61d000003e70 thread T0
          #0 0x1033763fd in __asan_memcpy (libclang_rt.asan_osx_dynamic.dylib:x86_64h+0x4f3fd)
          #1 0x102f985b6 in mrb_vm_exec vm.c:2709
          #2 0x102f6cb5b in mrb_vm_run vm.c:947
          #3 0x102fa48b3 in mrb_top_run vm.c:3002
      ```
  - issue: 4020
    reported: "72581696d35e"
    fixes: ["23a4e7149dc4"]
    cause: "c6736357a720"
    basis: cited
    report: |
      # Null pointer dereference in OP_SEND

      In mirb, the input sets `GC.interval_ratio` to 0, calls undefined methods, and calls `zip` on a range a hundred times.

      ```
      ==24828==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000016 (pc 0x0001043f7c16 bp 0x7ffeeb8b13f0 sp 0x7ffeeb8a9220 T0)
          #0 0x1043f7c15 in mrb_vm_exec vm.c:1495
          #1 0x1043eaa9b in mrb_vm_run vm.c:950
          #2 0x10434eb7a in main mirb.c:574
      ```
  - issue: 4036
    reported: "aa5c5de4fde6"
    fixes: ["55edae022640"]
    basis: cited
    report: |
      # Null pointer dereference in mrb_class

      A loop uses an array as a hash's key and prints `to_a.clone` of the hash. Only a 32-bit build crashes.

      ```
      ==21910== Invalid read of size 4
      ==21910==    at 0x804F43A: mrb_class (class.h:52)
      ==21910==    by 0x8053B81: mrb_vm_exec (vm.c:1428)
      ==21910==    by 0x8051E01: mrb_vm_run (vm.c:950)
      ==21910==    by 0x805B2ED: mrb_top_run (vm.c:3005)
      ==21910==  Address 0x5 is not stack'd, malloc'd or (recently) free'd
      ```
  - issue: 4104
    reported: "02adae167f2d"
    fixes: ["cab6b0f39b77", "31a961acf16b"]
    basis: cited
    report: |
      # Heap use-after-free in mrb_vm_run

      The input makes many a `Fiber`, with `resume` and `transfer`, in methods that `yield` and have an `ensure`.

      ```
      ==77199==ERROR: AddressSanitizer: heap-use-after-free on address 0x60b0000005e0 at pc 0x00010ec4391d bp 0x7ffee1031110 sp 0x7ffee1031108
      READ of size 8 at 0x60b0000005e0 thread T0
          #0 0x10ec4391c in mrb_vm_run (mruby:x86_64+0x10009191c)
          #1 0x10ec3a8cf in mrb_run (mruby:x86_64+0x1000888cf)
          #2 0x10ec9fa57 in ecall (mruby:x86_64+0x1000eda57)
          #3 0x10ec63b77 in mrb_vm_exec (mruby:x86_64+0x1000b1b77)
      ```
  - issue: 4135
    reported: "a690aef8d321"
    fixes: ["d2313aebd694"]
    cause: "93bab387a718"
    basis: cited
    report: |
      # Null pointer dereference in mrb_ary_push

      The input defines `method_missing`, and applies `%=` to an index with a `*`.

      ```
      ==59194==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x0001092e1c40 bp 0x7ffee6970010 sp 0x7ffee696fde0 T0)
          #0 0x1092e1c3f in mrb_ary_push (mruby:x86_64+0x100060c3f)
          #1 0x10934697f in mrb_vm_exec (mruby:x86_64+0x1000c597f)
          #2 0x109314589 in mrb_vm_run (mruby:x86_64+0x100093589)
          #3 0x109373fef in mrb_top_run (mruby:x86_64+0x1000f2fef)
      ```
  - issue: 4166
    reported: "180b73fec437"
    fixes: ["423f872c846d", "c308a149f0ea"]
    cause: "d25ebec988f6"
    basis: cited
    report: |
      # Null pointer dereference in mrb_hash_key_p

      A block has two parameters `(*)`, and the same keyword parameter twice.

      ```
      ==36717==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000020 (pc 0x0001039dd9eb bp 0x7ffeec3489f0 sp 0x7ffeec348860 T0)
          #0 0x1039dd9ea in mrb_hash_key_p (mruby:x86_64+0x1001349ea)
          #1 0x103959985 in mrb_vm_exec (mruby:x86_64+0x1000b0985)
          #2 0x10393b649 in mrb_vm_run (mruby:x86_64+0x100092649)
      ```
  - issue: 4192
    reported: "e588e9df2368"
    fixes: ["94b73b14402a", "b04506cdcc4e"]
    cause: "762f682b8046"
    basis: cited
    report: |
      # Null pointer dereference in void_expr_error

      The input ends within a block's parameters, after a name in parentheses.

      ```
      ==86779==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000000 (pc 0x0001058d81f6 bp 0x7ffeea65f180 sp 0x7ffeea65f0e0 T0)
          #0 0x1058d81f5 in void_expr_error (mruby:x86_64+0x10033f1f5)
          #1 0x1058d6ba0 in new_masgn (mruby:x86_64+0x10033dba0)
          #2 0x1058c59cc in yyparse (mruby:x86_64+0x10032c9cc)
          #3 0x1058a42bf in mrb_parser_parse (mruby:x86_64+0x10030b2bf)
      ```
