law fold$I:
  {all(full($FOLDEDn)) == True{} : Bool}

def fold$I():
  {==}

law flip$I:
  {mirror(full($MIRROREDn)) == full($MIRROREDn) : Tree}

def flip$I():
  {==}
