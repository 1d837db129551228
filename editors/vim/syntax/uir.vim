" Syntax for .uir. An op is whichever word follows a statement's =, so there is no list of them.
if exists('b:current_syntax')
  finish
endif

syntax match uirName /%\w\+/
syntax match uirOp /\(%\w\+\s*=\s*\)\@80<=[a-z]\w*/
syntax match uirAttribute /\<[a-z]\w*\ze=/
syntax match uirNumber /-\?\<\(\d\+\(\.\d*\)\?\([eE][-+]\?\d\+\)\?\|inf\|nan\)\>/
syntax keyword uirBoolean true false
syntax keyword uirType bool i8 i32 f32
syntax match uirAxis /\(\<axis=\)\@5<=\(loop\|upcast\|thread\|global\|local\|warp\|device\)\>/
syntax match uirComment /#.*/

highlight default link uirName Identifier
highlight default link uirOp Statement
highlight default link uirAttribute Special
highlight default link uirNumber Number
highlight default link uirBoolean Boolean
highlight default link uirType Type
highlight default link uirAxis Constant
highlight default link uirComment Comment

let b:current_syntax = 'uir'
