/**
 * PowerShell to run ahead of the refresh script, where there is no Excel. Its functions hide the
 * two cmdlets that reach Windows, so the script itself runs unchanged. A real process stands for
 * EXCEL.EXE. FAKE_EXCEL names a fault; the process id and each call go to standard output.
 */
export const FAKE_EXCEL = `
function Add-Type {
  Microsoft.PowerShell.Utility\\Add-Type -Namespace Dvload -Name Window -MemberDefinition 'public static uint GetWindowThreadProcessId(IntPtr window, out uint id) { id = (uint)window.ToInt32(); return 1; }'
}

function Write-Call($name) { [Console]::Out.WriteLine("call:$name") }

function New-Fake($properties, $methods) {
  $fake = [pscustomobject]$properties
  foreach ($name in $methods.Keys) { $fake | Add-Member ScriptMethod $name $methods[$name] }
  $fake
}

function New-Table($name, $included) {
  $query = New-Fake @{
    Name = $name
    FetchedRowOverflow = $env:FAKE_EXCEL -eq 'overflow'
    WorkbookConnection = @{ RefreshWithRefreshAll = $included }
  } @{
    Refresh = {
      param($inBackground)
      Write-Call "Refresh $($this.Name) $inBackground"
      if ($env:FAKE_EXCEL -eq 'query-error') { throw '[DataSource.Error] Kilden på nettet svarer ikke.' }
      $env:FAKE_EXCEL -ne 'cancelled'
    }
  }
  @{ Name = $name; SourceType = 3; QueryTable = $query }
}

function New-Object($ComObject) {
  if ($env:FAKE_EXCEL -eq 'no-excel') { throw 'Class not registered' }
  $script:fakeProcess = [Diagnostics.Process]::Start('sleep', '60')
  [Console]::Out.WriteLine("process:$($fakeProcess.Id)")
  $script:fakeLink = [pscustomobject]@{ BackgroundQuery = $true }
  $inModel = New-Fake @{ Name = 'Query - Sales'; Type = 1; InModel = $true } @{
    Refresh = {
      Write-Call 'Refresh Sales'
      if ($env:FAKE_EXCEL -eq 'model-error') { throw 'The key did not match any rows.' }
    }
  }
  $script:fakeBook = New-Fake @{
    ReadOnly = $env:FAKE_EXCEL -eq 'read-only'
    Saved = $false
    Connections = @{ Type = 1; OLEDBConnection = $fakeLink }, @{ Type = 7; InModel = $true }, $inModel
    Worksheets = , @{ ListObjects = @{ SourceType = 1 }, (New-Table 'Rows' $true), (New-Table 'Frozen' $false) }
  } @{
    RefreshAll = {
      Write-Call "RefreshAll $($fakeLink.BackgroundQuery)"
      if ($env:FAKE_EXCEL -eq 'blocks') { $fakeProcess.WaitForExit(); throw 'The RPC server is unavailable.' }
    }
    Save = { Write-Call "Save $($fakeLink.BackgroundQuery)"; $this.Saved = $env:FAKE_EXCEL -ne 'unsaved' }
    Close = { Write-Call 'Close' }
  }
  New-Fake @{
    Hwnd = $fakeProcess.Id
    Visible = $true
    DisplayAlerts = $true
    AutomationSecurity = 1
    CalculationState = [int]($env:FAKE_EXCEL -eq 'calculates')
    Workbooks = New-Fake @{} @{ Open = { param($file) Write-Call "Open $file"; $fakeBook } }
  } @{
    Calculate = { Write-Call 'Calculate' }
    Quit = { Write-Call 'Quit'; if ($env:FAKE_EXCEL -ne 'lingers') { $fakeProcess.Kill() } }
  }
}
`;
