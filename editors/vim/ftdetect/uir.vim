autocmd BufRead,BufNewFile *.uir setfiletype uir
